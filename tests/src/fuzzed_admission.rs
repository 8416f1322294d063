//! What must hold when a fuzzed input is admitted and linked. Its last bytes are also its specialization values.

use spvgate::admission::*;
use spvgate::{Options, Outcome, Undecided};

const TOO_SMALL: Outcome = Outcome::Undecided(Undecided::ScratchTooSmall);
const VALUES: [MapEntry; 2] = [MapEntry { id: 0, offset: 0, size: 4 }, MapEntry { id: 1, offset: 4, size: 4 }];

/// A device of the options' version. If `gap` is given, it lacks every eighth feature from that one on.
fn device(options: &Options, gap: Option<usize>) -> Device {
    let features = Feature::all().enumerate().filter(|(index, _)| Some(index % 8) != gap).map(|(_, feature)| feature);
    let device = features.fold(Device::vulkan(1, options.env.api_version().1.into()), Device::with);
    Extension::all().fold(device, Device::with_extension).with_limit(Limit::subgroupSupportedOperations, u32::MAX)
}

fn assert_printable(text: &str) {
    assert!(!text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{text}");
}

/// Panics unless `admit` and `link` keep their promises. The bits of `variation` choose the request.
pub fn check(input: &[u8], options: &Options, variation: u8) {
    let chosen = |bit: u8| variation >> bit & 1 != 0;
    let device = chosen(0).then(|| device(options, chosen(1).then_some(usize::from(variation >> 5))));
    let mut request = Request::new(*options);
    request.device = device.as_ref();
    request.ignore_unknown_constants = true;
    request.defer_specialization = chosen(2) && chosen(3);
    request.layout = (chosen(4) && !chosen(0)).then(PipelineLayout::default);
    if let Some(data) = input.last_chunk::<8>().filter(|_| chosen(2)) {
        request.specialization = Specialization { entries: &VALUES, data };
    }

    let mut scratch = Box::new_uninit_slice(scratch_bound(input.len(), VALUES.len()));
    let applied = device.map_or(*options, |device| device.applied_to(*options));
    let plain = spvgate::validate_bytes(input, &applied, &mut scratch).outcome;
    let found = admit(input, &request, &mut scratch);
    assert_ne!(found.report.outcome, TOO_SMALL, "the promised scratch suffices");
    let less = &mut Box::new_uninit_slice(found.report.scratch_used * usize::from(variation) / 255);
    let smaller = admit(input, &request, less).report.outcome;
    assert!([found.report.outcome, TOO_SMALL].contains(&smaller), "less scratch gives {smaller:?}, not {found:?}");

    let reflection = match found.result() {
        Ok(reflection) => reflection,
        Err(refusal) => return assert_printable(&refusal.to_string()),
    };
    assert!(!matches!(plain, Outcome::Invalid(_)), "admitted, though plain validation gives {plain:?}");
    for entry in reflection.entry_points {
        assert!(entry.bindings.is_sorted_by_key(|each| (each.set, each.binding)), "{entry:?}");
    }
    if let Err(error) = link(reflection.entry_points, request.device) {
        assert_eq!(error.diagnostic.offset, reflection.entry_points[error.stage].offset);
        assert_printable(&error.to_string());
    }
}
