//! Runs the admission cases through the Vulkan validation layers and through spvgate, on the same real device.
//!
//! The device has its own limits, and all its features and extensions but those that a case takes away. The run fails
//! where the layers refuse a twin that spvgate admits, unless `OVERCAUTIOUS` explains it.

mod device;
mod pipeline;

use anyhow::{Result, ensure};
use spvgate::Outcome;
use spvgate_tests::runner;
use std::collections::BTreeMap;

/// The layers of SDK 1.3.239 wrongly refuse one twin under each of these.
const OVERCAUTIOUS: [&str; 4] = [
    // They count a function, and a variable, that the entry point does not use.
    "VUID-RuntimeSpirv-None-06343",
    "VUID-RuntimeSpirv-Workgroup-06530",
    // They match an array by its default length, not by its specialized one.
    "UNASSIGNED-CoreValidation-Shader-InputNotProduced",
    "UNASSIGNED-CoreValidation-Shader-InputNotProduced",
];

fn main() -> Result<()> {
    let (mut verdicts, mut missed, mut excuses) =
        (BTreeMap::<String, Vec<String>>::new(), Vec::new(), OVERCAUTIOUS.to_vec());
    // SAFETY: the system's Vulkan loader is trusted.
    let loader = unsafe { ash::Entry::load() }?;
    for case in runner::load().0.iter().filter(|case| case.topic.starts_with("admission")) {
        for twin in case.twins()? {
            let asked = twin.header.asked.clone().unwrap_or_default();
            // Vulkan has no way to ask for this.
            if asked.is_deferred {
                continue;
            }
            let device = device::create(&loader, &asked, twin.header.options.env)?;
            let ours = asked.outcome(&twin.module.words, &twin.header.options, Some(&device.description));
            let theirs = pipeline::complaints(&device, &twin, &asked)?;
            for id in theirs.iter().filter(|_| ours == Outcome::Valid) {
                match excuses.iter().position(|excuse| excuse == id) {
                    Some(index) => _ = excuses.remove(index),
                    None => missed.push(format!("{case}: {id}")),
                }
            }
            let verdict = match (ours, theirs.first()) {
                (Outcome::Valid, None) => "both admit".into(),
                (Outcome::Valid, Some(_)) => format!("only the layers refuse: {}", theirs.join(", ")),
                (Outcome::Invalid(ours), Some(_)) if case.rule_of(&twin) == Some(ours.rule.name()) => {
                    "both refuse".into()
                }
                (Outcome::Invalid(_), Some(_)) => "both refuse, as the device lacks what the case assumes".into(),
                (Outcome::Invalid(ours), None) => format!("only spvgate refuses: {}", ours.rule.name()),
                (Outcome::Undecided(reason), _) => anyhow::bail!("{case}: {reason}"),
            };
            verdicts.entry(verdict).or_default().push(format!("{}:{}", case.topic, case.line));
        }
    }
    for (verdict, twins) in &verdicts {
        println!("{:4}  {verdict} ({})", twins.len(), twins[0]);
    }
    ensure!(verdicts.contains_key("both refuse"), "the layers refuse nothing");
    ensure!(missed.is_empty(), "spvgate admits what the layers refuse: {missed:#?}");
    Ok(())
}
