//! Vulkan's built-ins by type, stage and direction, with the numbers of their VUIDs.

use crate::rules::prelude::*;

/// How many array levels stand around a built-in's innermost type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// An array of this length, or of any if zero.
    Array(u8),
}

/// Stages that cannot have it in one direction, and the VUID that says so.
pub(super) type Barred = (Conditions, u16);

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub class: Class,
    pub form: Form,
    pub stages: Conditions,
    pub is_input: bool,
    pub is_output: bool,
    /// The VUIDs for the stage, the storage class and the type.
    pub vuids: [u16; 3],
    pub no_input_in: Barred,
    pub no_output_in: Barred,
    /// The stages where a variable may add an array level. If there are any, the type is judged only where it is used.
    pub arrayed_in: Conditions,
    /// In MeshEXT, the VUIDs for its type, its array's size, its block array's size and PerPrimitiveEXT.
    pub per_primitive: Option<[u16; 4]>,
    /// spirv-val does not know the row.
    pub is_stricter: bool,
}

const fn row(is_input: bool, is_output: bool, class: Class, stages: Conditions, first_vuid: u16) -> Row {
    let (nowhere, vuids) = (Conditions::NONE, [first_vuid, first_vuid + 1, first_vuid + 2]);
    Row {
        class,
        form: Form::Plain,
        stages,
        is_input,
        is_output,
        vuids,
        no_input_in: (nowhere, 0),
        no_output_in: (nowhere, 0),
        arrayed_in: nowhere,
        per_primitive: None,
        is_stricter: false,
    }
}

/// Most built-ins have three VUIDs in a row, for the stage, the storage class and the type.
const fn input(class: Class, stages: Conditions, first_vuid: u16) -> Row {
    row(true, false, class, stages, first_vuid)
}

const fn output(class: Class, stages: Conditions, first_vuid: u16) -> Row {
    row(false, true, class, stages, first_vuid)
}

const fn either(class: Class, stages: Conditions, vuids: [u16; 3]) -> Row {
    row(true, true, class, stages, 0).numbered(vuids)
}

/// An input of every stage, which has no VUID for the stage.
const fn anywhere(class: Class, storage_vuid: u16) -> Row {
    input(class, Conditions::ALL_MODELS, storage_vuid - 1)
}

impl Row {
    const fn numbered(self, vuids: [u16; 3]) -> Self {
        Self { vuids, ..self }
    }

    const fn array(self, length: u8) -> Self {
        Self { form: Form::Array(length), ..self }
    }

    const fn no_input_in(self, stages: Conditions, vuid: u16) -> Self {
        Self { no_input_in: (stages, vuid), ..self }
    }

    const fn no_output_in(self, stages: Conditions, vuid: u16) -> Self {
        Self { no_output_in: (stages, vuid), ..self }
    }

    const fn arrayed_in(self, arrayed_in: Conditions) -> Self {
        Self { arrayed_in, ..self }
    }

    const fn per_primitive(self, vuids: [u16; 4]) -> Self {
        Self { per_primitive: Some(vuids), arrayed_in: self.arrayed_in.or(In::MESH_EXT), ..self }
    }

    const fn stricter(self) -> Self {
        Self { is_stricter: true, ..self }
    }
}

use Conditions as In;
const BOOL: Class = Class::BOOL;
const I32: Class = Class::INT32;
const F32: Class = Class::FLOAT32;
const U32: Class = Class::UINT32;

const PER_VERTEX: In = In::TESSELLATION.or(In::GEOMETRY).or(In::MESH);
const PRE_RASTER: In = In::VERTEX.or(PER_VERTEX);
const FIRST_STAGES: In = In::VERTEX.or(In::MESH);
const LAST_PRE_RASTER: In = PRE_RASTER.without(In::TESS_CONTROL);
const HITS: In = In::ANY_HIT.or(In::CLOSEST_HIT);
const TRAVERSAL: In = In::RAY_HITS.or(In::MISS);
const TILED: In = In::FRAGMENT.or(In::COMPUTE);
const MESH_OR_TASK_NV: In = In::MESH_NV.or(In::TASK_NV);
const PRIMITIVE_READERS: In = In::TESSELLATION.or(In::FRAGMENT).or(In::RAY_HITS);

macro_rules! table {
    ($($feature:expr => { $($built_in:ident: $row:expr;)* })*) => {
        #[inline]
        pub(super) fn of(cx: &Context, built_in: BuiltIn) -> Check<Option<&'static Row>> {
            Ok(match built_in {
                $($(BuiltIn::$built_in => {
                    if let Some(feature) = $feature {
                        cx.needs(feature)?;
                    }
                    Some(const { &$row })
                })*)*
                _ => None,
            })
        }
    };
}

table! {
    None => {
        DeviceIndex: anywhere(I32, 4205);
        GlobalInvocationId: input(I32.vector(3), In::COMPUTE_LIKE, 4236);
        LocalInvocationId: input(I32.vector(3), In::COMPUTE_LIKE, 4281);
        LocalInvocationIndex: input(I32, In::COMPUTE_LIKE, 4284);
        NumWorkgroups: input(I32.vector(3), In::COMPUTE_LIKE, 4296);
        WorkgroupId: input(I32.vector(3), In::COMPUTE_LIKE, 4422);
        // A constant, so in no storage class.
        WorkgroupSize: row(false, false, I32.vector(3), In::COMPUTE_LIKE, 4425);
        NumSubgroups: input(I32, In::COMPUTE_LIKE, 4293);
        SubgroupId: input(I32, In::COMPUTE_LIKE, 4367);
        SubgroupEqMask: anywhere(I32.vector(4), 4370);
        SubgroupGeMask: anywhere(I32.vector(4), 4372);
        SubgroupGtMask: anywhere(I32.vector(4), 4374);
        SubgroupLeMask: anywhere(I32.vector(4), 4376);
        SubgroupLtMask: anywhere(I32.vector(4), 4378);
        SubgroupLocalInvocationId: anywhere(I32, 4380);
        SubgroupSize: anywhere(I32, 4382);
    }

    Some(Feature::Graphics) => {
        Position: either(F32.vector(4), PRE_RASTER, [4318, 4320, 4321]).no_input_in(FIRST_STAGES, 4319).arrayed_in(PER_VERTEX);
        PointSize: either(F32, PRE_RASTER, [4314, 4316, 4317]).no_input_in(In::VERTEX, 4315).arrayed_in(PER_VERTEX);
        ClipDistance: either(F32, PRE_RASTER.or(In::FRAGMENT), [4187, 4190, 4191]).array(0)
            .no_input_in(FIRST_STAGES, 4188).no_output_in(In::FRAGMENT, 4189).arrayed_in(PER_VERTEX);
        CullDistance: either(F32, PRE_RASTER.or(In::FRAGMENT), [4196, 4199, 4200]).array(0)
            .no_input_in(FIRST_STAGES, 4197).no_output_in(In::FRAGMENT, 4198).arrayed_in(PER_VERTEX);
        PrimitiveId: either(I32, PRIMITIVE_READERS.or(PER_VERTEX), [4330, 4335, 4337])
            .no_output_in(PRIMITIVE_READERS, 4334).arrayed_in(In::ALL_MODELS).per_primitive([10595, 10596, 10597, 7040]);
        Layer: either(I32, LAST_PRE_RASTER.or(In::FRAGMENT), [4272, 4274, 4276]).no_input_in(LAST_PRE_RASTER, 4274)
            .no_output_in(In::FRAGMENT, 4275).arrayed_in(In::ALL_MODELS).per_primitive([10592, 10593, 10594, 7039]);
        ViewportIndex: either(I32, LAST_PRE_RASTER.or(In::FRAGMENT), [4404, 4406, 4408]).no_input_in(LAST_PRE_RASTER, 4406)
            .no_output_in(In::FRAGMENT, 4407).arrayed_in(In::ALL_MODELS).per_primitive([10601, 10602, 10603, 7060]);
        PrimitiveShadingRateKHR: output(I32, FIRST_STAGES.or(In::GEOMETRY), 4484).per_primitive([10598, 10599, 10600, 7059]);

        VertexIndex: input(I32, In::VERTEX, 4398);
        InstanceIndex: input(I32, In::VERTEX, 4263);
        BaseInstance: input(I32, In::VERTEX, 4181);
        BaseVertex: input(I32, In::VERTEX, 4184);
        DrawIndex: input(I32, FIRST_STAGES.or(In::TASK), 4207);
        ViewIndex: input(I32, In::COMPUTE.other_models(), 4401);

        InvocationId: input(I32, In::TESS_CONTROL.or(In::GEOMETRY), 4257);
        PatchVertices: input(I32, In::TESSELLATION, 4308);
        TessCoord: input(F32.vector(3), In::TESS_EVALUATION, 4387);
        TessLevelOuter: either(F32, In::TESSELLATION, [4390, 4391, 4393]).array(4)
            .no_input_in(In::TESS_CONTROL, 4391).no_output_in(In::TESS_EVALUATION, 4392);
        TessLevelInner: either(F32, In::TESSELLATION, [4394, 4395, 4397]).array(2)
            .no_input_in(In::TESS_CONTROL, 4395).no_output_in(In::TESS_EVALUATION, 4396);

        FragCoord: input(F32.vector(4), In::FRAGMENT, 4210);
        FragDepth: output(F32, In::FRAGMENT, 4213);
        FragStencilRefEXT: output(Class::INT, In::FRAGMENT, 4223);
        FrontFacing: input(BOOL, In::FRAGMENT, 4229);
        HelperInvocation: input(BOOL, In::FRAGMENT, 4239);
        FullyCoveredEXT: input(BOOL, In::FRAGMENT, 4232);
        PointCoord: input(F32.vector(2), In::FRAGMENT, 4311);
        SampleId: input(I32, In::FRAGMENT, 4354);
        SampleMask: either(I32, In::FRAGMENT, [4357, 4358, 4359]).array(0);
        SamplePosition: input(F32.vector(2), In::FRAGMENT, 4360);
        FragInvocationCountEXT: input(I32, In::FRAGMENT, 4217);
        FragSizeEXT: input(I32.vector(2), In::FRAGMENT, 4220);
        ShadingRateKHR: input(I32, In::FRAGMENT, 4490);
        BaryCoordKHR: input(F32.vector(3), In::FRAGMENT, 4154);
        BaryCoordNoPerspKHR: input(F32.vector(3), In::FRAGMENT, 4160);
        BaryCoordNoPerspAMD: input(F32.vector(2), In::FRAGMENT, 4157).stricter();
        // Vulkan gives this one three components, and its extension and glslang two.
        BaryCoordNoPerspCentroidAMD: input(F32.vector(2).or(F32.vector(3)), In::FRAGMENT, 4163).stricter();
        BaryCoordNoPerspSampleAMD: input(F32.vector(2), In::FRAGMENT, 4166).stricter();
        BaryCoordPullModelAMD: input(F32.vector(3), In::FRAGMENT, 4169).stricter();
        BaryCoordSmoothAMD: input(F32.vector(2), In::FRAGMENT, 4172).stricter();
        BaryCoordSmoothCentroidAMD: input(F32.vector(2), In::FRAGMENT, 4175).stricter();
        BaryCoordSmoothSampleAMD: input(F32.vector(2), In::FRAGMENT, 4178).stricter();

        CullPrimitiveEXT: output(BOOL, In::MESH_EXT, 7034).per_primitive([7036, 10589, 10590, 7038]);
        PrimitivePointIndicesEXT: output(I32, In::MESH_EXT, 0).numbered([7041, 7043, 7044]).array(0);
        PrimitiveLineIndicesEXT: output(I32.vector(2), In::MESH_EXT, 0).numbered([7047, 7049, 7050]).array(0);
        PrimitiveTriangleIndicesEXT: output(I32.vector(3), In::MESH_EXT, 0).numbered([7053, 7055, 7056]).array(0);
        TaskCountNV: output(I32, In::TASK_NV, 4384).stricter();
        PrimitiveCountNV: output(I32, In::MESH_NV, 4327).stricter();
        PrimitiveIndicesNV: output(I32, In::MESH_NV, 4338).array(0).stricter();
        MeshViewCountNV: input(I32, MESH_OR_TASK_NV, 4287).stricter();
        MeshViewIndicesNV: input(I32, MESH_OR_TASK_NV, 4290).array(0).stricter();
    }

    Some(Feature::RayTracing) => {
        LaunchIdKHR: input(I32.vector(3), In::RAY_STAGES, 4266);
        LaunchSizeKHR: input(I32.vector(3), In::RAY_STAGES, 4269);
        WorldRayOriginKHR: input(F32.vector(3), TRAVERSAL, 4431);
        WorldRayDirectionKHR: input(F32.vector(3), TRAVERSAL, 4428);
        RayTminKHR: input(F32, TRAVERSAL, 4351);
        RayTmaxKHR: input(F32, TRAVERSAL, 4348);
        IncomingRayFlagsKHR: input(I32, TRAVERSAL, 4248);
        CullMaskKHR: input(I32, TRAVERSAL, 6735);
        CurrentRayTimeNV: input(F32, TRAVERSAL, 4942).stricter();
        ObjectRayOriginKHR: input(F32.vector(3), In::RAY_HITS, 4302);
        ObjectRayDirectionKHR: input(F32.vector(3), In::RAY_HITS, 4299);
        // Four columns, of three rows.
        ObjectToWorldKHR: input(F32.in_shape(Class::MATRIX).count(4), In::RAY_HITS, 4305);
        WorldToObjectKHR: input(F32.in_shape(Class::MATRIX).count(4), In::RAY_HITS, 4434);
        InstanceId: input(I32, In::RAY_HITS, 4254);
        InstanceCustomIndexKHR: input(I32, In::RAY_HITS, 4251);
        RayGeometryIndexKHR: input(I32, In::RAY_HITS, 4345);
        HitKindKHR: input(I32, HITS, 4242);
        HitTNV: input(F32, HITS, 4245);
        HitTriangleVertexPositionsKHR: input(F32.vector(3), HITS, 8747).array(3);
        HitIsSphereNV: input(BOOL, HITS, 10513).stricter();
        HitIsLSSNV: input(BOOL, HITS, 10516).stricter();
        HitSpherePositionNV: input(F32.vector(3), HITS, 10519).stricter();
        HitSphereRadiusNV: input(F32, HITS, 10522).stricter();
        HitLSSPositionsNV: input(F32.vector(3), HITS, 10525).array(2).stricter();
        HitLSSRadiiNV: input(F32, HITS, 10528).array(2).stricter();
        ClusterIDNV: input(I32, HITS, 10531).stricter();
    }

    Some(Feature::Vendor) => {
        SMCountNV: anywhere(I32, 4363);
        SMIDNV: anywhere(I32, 4365);
        WarpsPerSMNV: anywhere(I32, 4418);
        WarpIDNV: anywhere(I32, 4420);
        CoreCountARM: anywhere(I32, 7595);
        CoreMaxIDARM: anywhere(I32, 7597);
        CoreIDARM: anywhere(I32, 7599);
        WarpMaxIDARM: anywhere(I32, 7601);
        WarpIDARM: anywhere(I32, 7603);
        ShaderIndexAMDX: anywhere(I32, 9175).stricter();
        TileOffsetQCOM: input(U32.vector(2), TILED, 10626);
        TileDimensionQCOM: input(U32.vector(3), TILED, 10629);
        TileApronSizeQCOM: input(U32.vector(2), TILED, 10632);
    }
}
