//! Builds the reflection from the pass's tables, and has each entry point judged while its variables are at hand.

use super::checks::Judge;
use super::specialize::Values;
use super::{Binding, DescriptorType, EntryPoint, Reflection, Request, Stages, layout, sizes, varyings};
use crate::arena::{Blank, Lender, List, sort_by};
use crate::decode::HEADER_WORDS;
use crate::rules::entry::call_graph::Reach;
use crate::rules::entry::interfaces;
use crate::rules::prelude::*;
use crate::tables::kinds;
use crate::tables::{self, Variable};
use core::ffi::CStr;

rules! {
    EntryPointAskedFor ["VUID-VkPipelineShaderStageCreateInfo-pName-00707"]:
        "the module has no entry point of the name and the stage that are asked for";
}

/// The steps that a record of the reflection costs, as entry points can share any number of variables.
pub(super) const RECORD: usize = 48;

impl Request<'_> {
    #[inline]
    pub(super) fn asks_for(&self, cx: &Context, entry: &tables::EntryPoint) -> bool {
        self.stages.is_none_or(|stages| stages.has(Stages::of(entry.model)))
            && self.entry_point.is_none_or(|asked| name(cx, entry).bytes().eq(asked.iter().copied()))
    }
}

fn name<'a>(cx: &Context<'a>, entry: &tables::EntryPoint) -> Text<'a> {
    let words = cx.words_at(entry.offset);
    let skipped = if Op(crate::decode::first::<1>(words)[0] as u16) == Op::EntryPoint { 3 } else { 4 };
    Text::at(crate::decode::from(words, skipped))
}

fn text<'s>(lender: Lender<'s, '_>, Text(words): Text) -> Check<&'s CStr> {
    let bytes = lender.slice(words.len(), |index| words.get(index).map_or([0; 4], |word| word.to_le_bytes()))?;
    Ok(CStr::from_bytes_until_nul(bytes.as_flattened()).unwrap_or_default())
}

#[inline(always)]
pub(super) fn module<'s, 'a>(
    cx: &Context<'a>,
    lender: Lender<'s, 'a>,
    request: &Request,
    values: &Values<'a>,
    judge: Option<&Judge<'_, 'a>>,
) -> Check<&'s Reflection<'s>> {
    let (capabilities, extensions) = declarations(cx, lender, judge)?;
    let found = &values.constants;
    let constants = &*lender.slice(found.len() as usize, |index| found.get(index as u32).unwrap_or_default())?;
    let mut entry_points = lender.stack(cx.functions.entry_points.len())?;
    let (used, sizer) = (List::BLANK, sizes::Sizer::new(cx));
    for entry in cx.functions.entry_points.iter().filter(|entry| request.asks_for(cx, entry)) {
        cx.spend(constants.len())?;
        collect_used(cx, &entry, &used)?;
        let reflected = EntryPoint { constants, ..entry_point(cx, lender, &entry, &used, &sizer)? };
        if let Some(judge) = judge {
            judge.entry_point(&entry, &reflected, &used, &sizer)?;
        }
        if let Some(layout) = &request.layout {
            layout::check(cx, &reflected, layout)?;
        }
        entry_points.push(reflected);
    }
    let entry_points = &*entry_points.into_items();
    cx.at.set(0);
    let is_choosy = request.entry_point.is_some() || request.stages.is_some();
    require!(cx, !(is_choosy && entry_points.is_empty()), EntryPointAskedFor);
    let reflection = Reflection { entry_points, capabilities, extensions, constants };
    lender.slice(1, |_| reflection)?.first().ok_or(crate::arena::Stop)
}

/// The capabilities and the extensions, which start the module.
#[inline(always)]
fn declarations<'s, 'a>(
    cx: &Context<'a>,
    lender: Lender<'s, 'a>,
    judge: Option<&Judge>,
) -> Check<(&'s [u32], &'s [&'s CStr])> {
    let count_from = |start: u32, plain: Op, conditional: Op| {
        let (mut end, mut count) = (start, 0);
        while let Some(&head) =
            cx.words().get(end as usize).filter(|&&head| [plain, conditional].contains(&Op(head as u16)))
        {
            (end, count) = (end + (head >> 16), count + 1);
        }
        (end, count)
    };
    let mut offset = HEADER_WORDS as u32;
    let mut next = || {
        cx.at.set(offset);
        let words = cx.words_at(offset);
        offset += words.len() as u32;
        words
    };
    let (end, count) = count_from(HEADER_WORDS as u32, Op::Capability, Op::ConditionalCapabilityINTEL);
    let capabilities = lender.slice(count, |_| 0)?;
    for capability in capabilities.iter_mut() {
        *capability = next().last().copied().unwrap_or_default();
        judge.map_or(Ok(()), |judge| judge.capability(*capability))?;
    }
    let extensions = lender.slice(count_from(end, Op::Extension, Op::ConditionalExtensionINTEL).1, |_| c"")?;
    for extension in extensions.iter_mut() {
        let [head, words @ ..] = next() else { break };
        *extension =
            text(lender, Text::at(crate::decode::from(words, usize::from(Op(*head as u16) != Op::Extension))))?;
        judge.map_or(Ok(()), |judge| judge.extension(extension.to_bytes()))?;
    }
    Ok((capabilities, extensions))
}

/// The variables, other than inputs and outputs, that the entry point's functions name.
#[inline(always)]
fn collect_used<'a>(cx: &Context<'a>, entry: &tables::EntryPoint<'a>, used: &List<'a, &'a Variable<'a>>) -> Check {
    used.clear();
    if cx.functions.entry_points.len() == 1 {
        let mut all = cx.variables.globals.iter().filter(|each| each.is_used.get() && !each.is_input_or_output());
        return all.try_for_each(|variable| cx.push(used, variable).map(drop));
    }
    cx.variables.walks.update(|walks| walks + 1);
    let walk = cx.variables.walks.get();
    for function in
        Reach::with_shortcuts(cx, core::iter::once((entry.function, 1)), interfaces::has_shortcuts(cx))?.functions()
    {
        let (start, end) = function.globals.get();
        cx.spend((end - start) as usize)?;
        for variable in cx.variables.uses.range(start, end).filter_map(|id| cx.variable(id)) {
            if variable.walk.replace(walk) != walk && !variable.is_input_or_output() {
                cx.push(used, variable)?;
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn entry_point<'s, 'a>(
    cx: &Context<'a>,
    lender: Lender<'s, 'a>,
    entry: &tables::EntryPoint<'a>,
    used: &List<'a, &'a Variable<'a>>,
    sizer: &sizes::Sizer<'_, 'a>,
) -> Check<EntryPoint<'s>> {
    let function = entry.function;
    cx.spend(used.len() as usize * RECORD)?;
    let (mut bindings, mut push_constants) = (lender.stack(used.len())?, None::<(u32, u32)>);
    for variable in used.iter() {
        if variable.storage == StorageClass::PushConstant {
            let (start, end) = sizer.extent(variable.data)?;
            let (first, last) = push_constants.unwrap_or((start, end));
            push_constants = Some((start.min(first), end.max(last))).filter(|(start, end)| start < end);
        } else if let Some(binding) = binding(cx, variable)? {
            bindings.push(binding);
        }
    }
    let bindings = bindings.into_items();
    sort_by(bindings, |a, b| (a.set, a.binding, a.id) < (b.set, b.binding, b.id));
    let (inputs, outputs) = varyings::of(cx, lender, entry)?;
    let is_tessellation = Conditions::of(entry.model).has(Conditions::TESSELLATION);
    let subdivisions = [ExecutionMode::Triangles, ExecutionMode::Quads, ExecutionMode::Isolines];
    Ok(EntryPoint {
        name: text(lender, name(cx, entry))?,
        model: entry.model,
        id: function.id,
        offset: entry.offset,
        workgroup_size: workgroup_size(cx, entry).and_then(|size| Some([size[0]?, size[1]?, size[2]?])),
        shared_bytes: sizer.total(used, StorageClass::Workgroup)?,
        bindings,
        push_constants: push_constants.map(|(start, end)| (start, end - start)),
        inputs,
        outputs,
        constants: &[],
        output_vertices: function.has_mode(ExecutionMode::OutputVertices).then(|| function.output_vertices.get()),
        subdivision: subdivisions.into_iter().find(|&mode| is_tessellation && function.has_mode(mode)),
    })
}

/// Each dimension that is known, if the stage has workgroups.
#[inline]
pub(super) fn workgroup_size(cx: &Context, entry: &tables::EntryPoint) -> Option<[Option<u32>; 3]> {
    let has_workgroups = Conditions::of(entry.model).has(Conditions::COMPUTE_LIKE | Conditions::KERNEL);
    let size = has_workgroups.then(|| crate::rules::entry::modes::workgroup_size(cx, entry.function))?;
    Some(size.map(|length| length.map(sizes::saturated)))
}

/// The type of descriptor that backs a variable, or an element of an array.
#[inline]
pub(super) fn descriptor_type(storage: StorageClass, ty: &Type) -> Option<DescriptorType> {
    use DescriptorType as Is;
    let image = if ty.op == Op::TypeSampledImage { ty.element() } else { ty };
    let [_, dim, _, _, _, sampled] = image.args();
    Some(match (ty.op, Dim(dim)) {
        _ if storage == StorageClass::StorageBuffer => Is::STORAGE_BUFFER,
        _ if storage == StorageClass::Uniform && ty.decorations.may_have(kinds!(BufferBlock)) => Is::STORAGE_BUFFER,
        _ if storage == StorageClass::Uniform => Is::UNIFORM_BUFFER,
        (Op::TypeSampler, _) => Is::SAMPLER,
        (Op::TypeImage, Dim::SubpassData) => Is::INPUT_ATTACHMENT,
        (Op::TypeImage, Dim::Buffer) if sampled == 2 => Is::STORAGE_TEXEL_BUFFER,
        (Op::TypeImage | Op::TypeSampledImage, Dim::Buffer) => Is::UNIFORM_TEXEL_BUFFER,
        (Op::TypeImage, _) if sampled == 2 => Is::STORAGE_IMAGE,
        (Op::TypeImage, _) => Is::SAMPLED_IMAGE,
        (Op::TypeSampledImage, _) => Is::COMBINED_IMAGE_SAMPLER,
        (Op::TypeAccelerationStructureKHR, _) => Is::ACCELERATION_STRUCTURE_KHR,
        (Op::TypeTensorARM, _) => Is::TENSOR_ARM,
        _ => return None,
    })
}

#[inline(always)]
fn binding(cx: &Context, variable: &Variable) -> Check<Option<Binding>> {
    use DescriptorType as Is;
    let own = variable.decorations;
    let Some(binding) = own.value(cx, Decoration::Binding) else { return Ok(None) };
    let (ty, count) = sizes::elements(cx, variable.data)?;
    let Some(descriptor_type) = descriptor_type(variable.storage, ty) else { return Ok(None) };
    let mut is_writable = matches!(descriptor_type, Is::STORAGE_BUFFER | Is::STORAGE_IMAGE | Is::STORAGE_TEXEL_BUFFER)
        && !own.has(cx, Decoration::NonWritable);
    if is_writable && cx.member_decorations(ty.id).has(cx, Decoration::NonWritable) {
        cx.spend(ty.operands.len())?;
        is_writable = !(0..ty.count).all(|member| ty.member_decorations(member).has(cx, Decoration::NonWritable));
    }
    let (set, count) = (own.value(cx, Decoration::DescriptorSet).unwrap_or(0), Some(count).filter(|&count| count != 0));
    Ok(Some(Binding { id: variable.id, set, binding, descriptor_type, count, is_writable }))
}
