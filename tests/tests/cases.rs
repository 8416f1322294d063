use spvgate_tests::runner;

fn assert_none(failures: Vec<String>) {
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn every_twin_gets_its_verdict() {
    let (cases, unread) = runner::load();
    assert!(!cases.is_empty());
    assert_none([unread, runner::check_twins(&cases, runner::check_verdict)].concat());
}

#[test]
fn every_rule_has_a_case_a_name_of_its_own_and_a_message_that_renders() {
    assert_none(runner::check_declarations(&runner::load().0, |_| true));
}
