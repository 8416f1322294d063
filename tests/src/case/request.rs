//! The header words that have a case admitted for a device or a pipeline, and not just validated.

use anyhow::{Context, Result, bail};
use spvgate::admission::*;
use spvgate::{Options, Outcome};
use spvgate_alloc::Validator;

/// What a case asks of `admit`.
#[derive(Clone, Debug, Default)]
pub struct Asked {
    has_device: bool,
    /// The features and extensions that the device lacks, or has against the rule.
    pub switched: Vec<(String, bool)>,
    pub limits: Vec<(Limit, u32)>,
    pub entries: Vec<MapEntry>,
    pub data: Vec<u8>,
    pub layout: Option<(Vec<LayoutBinding>, Vec<PushConstantRange>)>,
    pub entry_point: Option<String>,
    pub is_deferred: bool,
    pub is_pipeline: bool,
}

fn numbers<const N: usize>(text: &str) -> Result<[u32; N]> {
    let all: Result<Vec<u32>> = text.split(',').map(|number| Ok(number.parse::<i64>()? as u32)).collect();
    all?.try_into().ok().with_context(|| format!("expected {N} numbers"))
}

impl Asked {
    /// Takes a header word if it is one of these, and says whether it is.
    pub fn add(asked: &mut Option<Self>, token: &str) -> Result<bool> {
        let (key, value) = token.split_once([':', '=']).unwrap_or((token, ""));
        let mut own = asked.clone().unwrap_or_default();
        match key {
            "device" => own.has_device = true,
            "deferred" => own.is_deferred = true,
            "pipeline" => own.is_pipeline = true,
            "entry" => own.entry_point = Some(value.into()),
            "no" | "with" if Feature::named(value).is_none() && Extension::named(value).is_none() => {
                bail!("unknown name")
            }
            "no" | "with" => own.switched.push((value.into(), key == "with")),
            "spec" => {
                let [id, bits] = numbers(value)?;
                own.entries.push(MapEntry { id, offset: own.data.len() as u32, size: 4 });
                own.data.extend(bits.to_ne_bytes());
            }
            "map" => own.entries.push(numbers(value).map(|[id, offset, size]| MapEntry {
                id,
                offset,
                size: size as usize,
            })?),
            "binding" => {
                let [set, binding, kind, count, stages] = numbers(value)?;
                let offer = LayoutBinding {
                    set,
                    binding,
                    descriptor_type: DescriptorType(kind),
                    count,
                    stages: Stages(stages),
                };
                own.layout.get_or_insert_default().0.push(offer);
            }
            "push" => {
                let [stages, offset, size] = numbers(value)?;
                own.layout.get_or_insert_default().1.push(PushConstantRange { stages: Stages(stages), offset, size });
            }
            _ => match Limit::named(key) {
                Some(limit) => own.limits.push((limit, numbers::<1>(value)?[0])),
                None => return Ok(false),
            },
        }
        *asked = Some(own);
        Ok(true)
    }

    /// Switches the case's features and extensions on a device.
    pub fn switch(&self, device: &mut Device) {
        for (name, is_on) in &self.switched {
            Feature::named(name).into_iter().for_each(|feature| device.set(feature, *is_on));
            Extension::named(name).into_iter().for_each(|extension| device.set_extension(extension, *is_on));
        }
    }

    /// A device that is no portability one, with all that the case does not take away.
    pub fn device(&self, options: &Options) -> Option<Device> {
        let mut device = Feature::all().fold(Device::vulkan(1, options.env.api_version().1.into()), Device::with);
        Extension::all()
            .for_each(|extension| device.set_extension(extension, extension != Extension::KHR_portability_subset));
        self.switch(&mut device);
        self.limits.iter().for_each(|&(limit, value)| device.set_limit(limit, value));
        self.has_device.then_some(device)
    }

    pub fn request<'r>(&'r self, options: &Options, device: Option<&'r Device>) -> Request<'r> {
        let mut request = Request::new(*options);
        request.device = device;
        request.specialization = Specialization { entries: &self.entries, data: &self.data };
        request.defer_specialization = self.is_deferred;
        request.entry_point = self.entry_point.as_ref().map(String::as_bytes);
        request.layout =
            self.layout.as_ref().map(|(bindings, push_constants)| PipelineLayout { bindings, push_constants });
        request
    }

    pub fn outcome(&self, words: &[u32], options: &Options, device: Option<&Device>) -> Outcome {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        let request = self.request(options, device);
        let result = match self.is_pipeline {
            true => Validator::new().link(&[(&bytes, request)]).map_err(|found| found.refusal),
            false => Validator::new().admit(&bytes, &request).map(drop),
        };
        result.map_or_else(Outcome::from, |()| Outcome::Valid)
    }
}
