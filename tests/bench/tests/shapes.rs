#[test]
fn every_shape_is_valid_within_the_default_budget_and_the_scratch_bound() {
    let mut faults = Vec::new();
    for (name, shape) in spvgate_bench::shapes::all() {
        let (words, options) = shape(2_000).assemble().unwrap_or_else(|error| panic!("{name}: {error:#}"));
        let mut scratch = Box::new_uninit_slice(spvgate::scratch_bound(4 * words.len()));
        if let Err(refusal) = spvgate::validate(&words, &options, &mut scratch).result() {
            faults.push(format!("{name}: {refusal}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
