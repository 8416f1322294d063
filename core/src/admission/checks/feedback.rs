//! The limits of transform feedback and of vertex streams.

use super::Judge;
use crate::admission::reflect::RECORD;
use crate::admission::{Feature, Limit, sizes};
use crate::arena::{Blank, Map, blank};
use crate::rules::entry::call_graph::Reach;
use crate::rules::entry::interfaces;
use crate::rules::prelude::*;
use crate::tables::{Decorations, EntryPoint, Variable};

rules! {
    FeedbackEndsInBuffer ["VUID-RuntimeSpirv-Offset-06308"]: "{id} is captured up to byte {n}, over the device's {limit} of {n}";
    FeedbackStream ["VUID-RuntimeSpirv-Stream-06312"]: "{id} needs {n} streams, over the device's {limit} of {n}";
    FeedbackStride ["VUID-RuntimeSpirv-XfbStride-06313"]: "{id} has an XfbStride of {n}, over the device's {limit} of {n}";
    EmittedStream ["VUID-RuntimeSpirv-OpEmitStreamVertex-06310"]: "stream {id} needs {n} streams, over the device's {limit} of {n}";
    FeedbackFitsStream ["VUID-RuntimeSpirv-XfbBuffer-06309"]: "with {id}, its stream captures {n} bytes, over the device's {limit} of {n}";
    StreamsOfPoints ["VUID-RuntimeSpirv-transformFeedbackStreamsLinesTriangles-06311"]:
        "{id} emits lines or triangles to several streams, which needs the device's {feature}";
}

blank! {
    /// The bytes that an entry point captures so far.
    struct Captured<'a> {
        by_buffer: Map<'a, u32>,
        by_stream: Map<'a, u32>,
    }
}

impl<'a> Judge<'_, 'a> {
    #[cold]
    pub(super) fn feedback(&self, entry: &EntryPoint<'a>) -> Check {
        let (cx, captured) = (self.cx, Captured::BLANK);
        for variable in interfaces::variables(cx, entry).filter(|variable| variable.storage == StorageClass::Output) {
            cx.at.set(variable.offset);
            self.output(&captured, variable, variable.decorations, variable.data)?;
            let block = variable.data.unarrayed();
            if block.op == Op::TypeStruct {
                cx.spend(block.operands.len())?;
                let mut members = (0..).zip(cx.members(block));
                members.try_for_each(|(index, ty)| {
                    self.output(&captured, variable, block.member_decorations(index), ty)
                })?;
            }
        }
        let draws = entry.model == ExecutionModel::Geometry && !entry.function.has_mode(ExecutionMode::OutputPoints);
        if draws && !self.device.has(Feature::transformFeedbackStreamsLinesTriangles) {
            self.one_stream(entry)
        } else {
            Ok(())
        }
    }

    /// A variable, or a member of it.
    fn output(&self, captured: &Captured<'a>, variable: &Variable, own: Decorations, ty: &Type) -> Check {
        let (cx, id) = (self.cx, variable.id);
        let inherited = |kind| own.value(cx, kind).or_else(|| variable.decorations.value(cx, kind));
        let [stream, stride] = [Decoration::Stream, Decoration::XfbStride].map(|kind| inherited(kind).unwrap_or(0));
        self.at_most(stream.saturating_add(1), Limit::maxTransformFeedbackStreams, &FeedbackStream, id)?;
        self.at_most(stride, Limit::maxTransformFeedbackBufferDataStride, &FeedbackStride, id)?;
        let Some((offset, buffer)) = own.value(cx, Decoration::Offset).zip(inherited(Decoration::XfbBuffer)) else {
            return Ok(());
        };
        let end = offset.saturating_add(ty.bytes);
        self.at_most(end, Limit::maxTransformFeedbackBufferDataSize, &FeedbackEndsInBuffer, id)?;
        cx.spend(4 * RECORD)?;
        let size = captured.by_buffer.entry(&cx.arena, buffer.into(), 0)?;
        let growth = end.saturating_sub(size.replace(size.get().max(end)));
        let total = captured.by_stream.entry(&cx.arena, stream.into(), 0)?;
        total.update(|total| total.saturating_add(growth));
        self.at_most(total.get(), Limit::maxTransformFeedbackStreamDataSize, &FeedbackFitsStream, id)
    }

    fn one_stream(&self, entry: &EntryPoint<'a>) -> Check {
        let (cx, mut first) = (self.cx, None);
        for inst in Reach::of(cx, core::iter::once((entry.function, 1)))?.functions().flat_map(|each| cx.body_of(each))
        {
            cx.spend(1)?;
            let stream = match (inst.op, inst.args()) {
                (Op::EmitVertex, _) => Some(0),
                (Op::EmitStreamVertex, [stream]) => cx.integer(stream),
                _ => None,
            };
            if stream.is_some_and(|stream| *first.get_or_insert(stream) != stream) {
                cx.at.set(inst.offset);
                fail!(cx, StreamsOfPoints, entry.function.id, Feature::transformFeedbackStreamsLinesTriangles);
            }
        }
        Ok(())
    }

    pub(super) fn emitted_stream(&self, id: Id) -> Check {
        let streams = self.cx.integer(id).map_or(0, |stream| sizes::saturated(stream).saturating_add(1));
        self.at_most(streams, Limit::maxTransformFeedbackStreams, &EmittedStream, id)
    }
}
