//! The size of a workgroup, and the memory that it shares and hands on.

use super::{Judge, Used};
use crate::Rule;
use crate::admission::sizes::Sizer;
use crate::admission::{EntryPoint, Limit, reflect};
use crate::rules::prelude::*;
use crate::tables;

rules! {
    ComputeWidth ["VUID-RuntimeSpirv-x-06429"]: "{id} has a workgroup {n} wide, over the device's {limit} of {n}";
    ComputeHeight ["VUID-RuntimeSpirv-y-06430"]: "{id} has a workgroup {n} high, over the device's {limit} of {n}";
    ComputeDepth ["VUID-RuntimeSpirv-z-06431"]: "{id} has a workgroup {n} deep, over the device's {limit} of {n}";
    ComputeInvocations ["VUID-RuntimeSpirv-x-06432"]: "{id} has a workgroup of {n} invocations, over the device's {limit} of {n}";
    TaskWidth ["VUID-RuntimeSpirv-TaskEXT-07291"]: "{id} has a workgroup {n} wide, over the device's {limit} of {n}";
    TaskHeight ["VUID-RuntimeSpirv-TaskEXT-07292"]: "{id} has a workgroup {n} high, over the device's {limit} of {n}";
    TaskDepth ["VUID-RuntimeSpirv-TaskEXT-07293"]: "{id} has a workgroup {n} deep, over the device's {limit} of {n}";
    TaskInvocations ["VUID-RuntimeSpirv-TaskEXT-07294"]: "{id} has a workgroup of {n} invocations, over the device's {limit} of {n}";
    MeshWidth ["VUID-RuntimeSpirv-MeshEXT-07295"]: "{id} has a workgroup {n} wide, over the device's {limit} of {n}";
    MeshHeight ["VUID-RuntimeSpirv-MeshEXT-07296"]: "{id} has a workgroup {n} high, over the device's {limit} of {n}";
    MeshDepth ["VUID-RuntimeSpirv-MeshEXT-07297"]: "{id} has a workgroup {n} deep, over the device's {limit} of {n}";
    MeshInvocations ["VUID-RuntimeSpirv-MeshEXT-07298"]: "{id} has a workgroup of {n} invocations, over the device's {limit} of {n}";
    ComputeSharedMemory ["VUID-RuntimeSpirv-Workgroup-06530"]: "{id} uses {n} bytes of shared memory, over the device's {limit} of {n}";
    TaskSharedMemory ["VUID-RuntimeSpirv-maxTaskSharedMemorySize-08759"]:
        "{id} uses {n} bytes of shared memory, over the device's {limit} of {n}";
    TaskPayload ["VUID-RuntimeSpirv-maxTaskPayloadSize-08758"]: "{id} has a payload of {n} bytes, over the device's {limit} of {n}";
    TaskPayloadAndSharedMemory ["VUID-RuntimeSpirv-maxTaskPayloadAndSharedMemorySize-08760"]:
        "{id} uses {n} bytes of payload and shared memory, over the device's {limit} of {n}";
    MeshSharedMemory ["VUID-RuntimeSpirv-maxMeshSharedMemorySize-08754"]:
        "{id} uses {n} bytes of shared memory, over the device's {limit} of {n}";
    MeshPayloadAndSharedMemory ["VUID-RuntimeSpirv-maxMeshPayloadAndSharedMemorySize-08755"]:
        "{id} uses {n} bytes of payload and shared memory, over the device's {limit} of {n}";
    MeshOutputMemory ["VUID-RuntimeSpirv-maxMeshOutputMemorySize-08756"]: "{id} has {n} bytes of outputs, over the device's {limit} of {n}";
    MeshPayloadAndOutputMemory ["VUID-RuntimeSpirv-maxMeshPayloadAndOutputMemorySize-08757"]:
        "{id} has {n} bytes of payload and outputs, over the device's {limit} of {n}";
    MeshGroupsWide ["VUID-RuntimeSpirv-TaskEXT-07299"]: "from {id} on, the group counts are {n} wide, over the device's {limit} of {n}";
    MeshGroupsHigh ["VUID-RuntimeSpirv-TaskEXT-07300"]: "from {id} on, the group counts are {n} high, over the device's {limit} of {n}";
    MeshGroupsDeep ["VUID-RuntimeSpirv-TaskEXT-07301"]: "from {id} on, the group counts are {n} deep, over the device's {limit} of {n}";
    MeshGroupsInAll ["VUID-RuntimeSpirv-TaskEXT-07302"]: "from {id} on, the group counts make {n} groups, over the device's {limit} of {n}";
    SharedMemoryBesideMatrices ["VUID-RuntimeSpirv-maxComputeSharedMemorySize-10168"]:
        "with what the device reserves for {id}, shared memory takes {n} bytes, over its {limit} of {n}";
    SharedMemoryBesideSplitBarriers ["VUID-RuntimeSpirv-OpControlBarrierArriveEXT-13562"]:
        "with what the device reserves for {Op}, shared memory takes {n} bytes, over its {limit} of {n}";
}

/// The three dimensions, then their product.
type Extents = [(Limit, &'static Rule); 4];

static COMPUTE: Extents = [
    (Limit::maxComputeWorkGroupSizeX, &ComputeWidth),
    (Limit::maxComputeWorkGroupSizeY, &ComputeHeight),
    (Limit::maxComputeWorkGroupSizeZ, &ComputeDepth),
    (Limit::maxComputeWorkGroupInvocations, &ComputeInvocations),
];
static TASK: Extents = [
    (Limit::maxTaskWorkGroupSizeX, &TaskWidth),
    (Limit::maxTaskWorkGroupSizeY, &TaskHeight),
    (Limit::maxTaskWorkGroupSizeZ, &TaskDepth),
    (Limit::maxTaskWorkGroupInvocations, &TaskInvocations),
];
static MESH: Extents = [
    (Limit::maxMeshWorkGroupSizeX, &MeshWidth),
    (Limit::maxMeshWorkGroupSizeY, &MeshHeight),
    (Limit::maxMeshWorkGroupSizeZ, &MeshDepth),
    (Limit::maxMeshWorkGroupInvocations, &MeshInvocations),
];
static MESH_GROUPS: Extents = [
    (Limit::maxMeshWorkGroupCountX, &MeshGroupsWide),
    (Limit::maxMeshWorkGroupCountY, &MeshGroupsHigh),
    (Limit::maxMeshWorkGroupCountZ, &MeshGroupsDeep),
    (Limit::maxMeshWorkGroupTotalCount, &MeshGroupsInAll),
];

impl<'a> Judge<'_, 'a> {
    pub(super) fn mesh_groups(&self, counts @ [first, ..]: [Id; 3]) -> Check {
        self.extents(counts.map(|id| self.cx.integer32(id).unwrap_or(0)), &MESH_GROUPS, first)
    }

    /// The device takes this much shared memory from each compute shader of the module.
    pub(super) fn reserve(&self, reserved: Limit, rule: &'static Rule, subject: u32) -> Check {
        let Some(shared) = self.most_shared.get() else { return Ok(()) };
        self.at_most(
            shared.saturating_add(self.device.limit(reserved)),
            Limit::maxComputeSharedMemorySize,
            rule,
            subject,
        )
    }

    fn extents(&self, [x, y, z]: [u32; 3], limits: &Extents, id: Id) -> Check {
        let mut all = [x, y, z, x.saturating_mul(y).saturating_mul(z)].into_iter().zip(limits);
        all.try_for_each(|(value, &(limit, rule))| self.at_most(value, limit, rule, id))
    }

    #[inline(always)]
    pub(super) fn workgroups(
        &self,
        entry: &tables::EntryPoint,
        found: &EntryPoint,
        used: &Used<'a>,
        sizer: &Sizer<'_, 'a>,
    ) -> Check {
        let (id, shared) = (found.id, found.shared_bytes);
        let known = || reflect::workgroup_size(self.cx, entry).unwrap_or_default().map(|length| length.unwrap_or(1));
        let size = || found.workgroup_size.unwrap_or_else(known);
        let payload = || sizer.total(used, StorageClass::TaskPayloadWorkgroupEXT);
        match entry.model {
            ExecutionModel::GLCompute => {
                self.most_shared.update(|most| most.max(Some(shared)));
                self.extents(size(), &COMPUTE, id)?;
                self.at_most(shared, Limit::maxComputeSharedMemorySize, &ComputeSharedMemory, id)
            }
            ExecutionModel::TaskEXT => {
                let payload = payload()?;
                self.extents(size(), &TASK, id)?;
                self.at_most(shared, Limit::maxTaskSharedMemorySize, &TaskSharedMemory, id)?;
                self.at_most(payload, Limit::maxTaskPayloadSize, &TaskPayload, id)?;
                self.at_most(
                    payload.saturating_add(shared),
                    Limit::maxTaskPayloadAndSharedMemorySize,
                    &TaskPayloadAndSharedMemory,
                    id,
                )
            }
            ExecutionModel::MeshEXT => {
                let (payload, outputs) = (payload()?, self.mesh_output_bytes(entry, found));
                self.extents(size(), &MESH, id)?;
                self.at_most(shared, Limit::maxMeshSharedMemorySize, &MeshSharedMemory, id)?;
                self.at_most(
                    payload.saturating_add(shared),
                    Limit::maxMeshPayloadAndSharedMemorySize,
                    &MeshPayloadAndSharedMemory,
                    id,
                )?;
                self.at_most(outputs, Limit::maxMeshOutputMemorySize, &MeshOutputMemory, id)?;
                self.at_most(
                    payload.saturating_add(outputs),
                    Limit::maxMeshPayloadAndOutputMemorySize,
                    &MeshPayloadAndOutputMemory,
                    id,
                )
            }
            _ => Ok(()),
        }
    }

    /// The formula of "Mesh Shader Output", for one view.
    fn mesh_output_bytes(&self, entry: &tables::EntryPoint, found: &EntryPoint) -> u32 {
        let bytes = |is_per_primitive, count: u32, granularity| {
            let (mut locations, mut end) = (0u32, 0);
            for output in found.outputs.iter().filter(|output| output.is_per_primitive == is_per_primitive) {
                let Some(first) = output.location else { break };
                let last = first.saturating_add(output.locations).max(end);
                (locations, end) = (locations.saturating_add(last - first.max(end)), last);
            }
            let count = count.checked_next_multiple_of(self.device.limit(granularity)).unwrap_or(count);
            locations.saturating_mul(16).saturating_mul(count)
        };
        let per_vertex = bytes(false, entry.function.output_vertices.get(), Limit::meshOutputPerVertexGranularity);
        per_vertex.saturating_add(bytes(
            true,
            entry.function.output_primitives.get(),
            Limit::meshOutputPerPrimitiveGranularity,
        ))
    }
}
