//! Facts about an entry point that the code it reaches may not tolerate.

use crate::Feature;
use crate::grammar::{ExecutionModel, Kind};

flags! {
    /// An entry point has its execution model's bit, and a bit for each other condition that holds of it.
    Conditions: u32 {
        VERTEX = model_bit(ExecutionModel::Vertex),
        TESS_CONTROL = model_bit(ExecutionModel::TessellationControl),
        TESS_EVALUATION = model_bit(ExecutionModel::TessellationEvaluation),
        GEOMETRY = model_bit(ExecutionModel::Geometry),
        FRAGMENT = model_bit(ExecutionModel::Fragment),
        COMPUTE = model_bit(ExecutionModel::GLCompute),
        KERNEL = model_bit(ExecutionModel::Kernel),
        TASK_NV = model_bit(ExecutionModel::TaskNV),
        MESH_NV = model_bit(ExecutionModel::MeshNV),
        RAY_GENERATION = model_bit(ExecutionModel::RayGenerationKHR),
        INTERSECTION = model_bit(ExecutionModel::IntersectionKHR),
        ANY_HIT = model_bit(ExecutionModel::AnyHitKHR),
        CLOSEST_HIT = model_bit(ExecutionModel::ClosestHitKHR),
        MISS = model_bit(ExecutionModel::MissKHR),
        CALLABLE = model_bit(ExecutionModel::CallableKHR),
        TASK_EXT = model_bit(ExecutionModel::TaskEXT),
        MESH_EXT = model_bit(ExecutionModel::MeshEXT),
        /// A compute, task or mesh entry point with neither derivative-group mode.
        NO_DERIVATIVE_GROUP = 31,
        NO_INTERLOCK_MODE = 30,
        NO_DEPTH_REPLACING = 29,
        MAXIMAL_RECONVERGENCE = 28,
        FAST_MATH_DEFAULT = 27,
    }
}

const MODEL_COUNT: usize = Kind::ExecutionModel.slots().len();
const _: () = assert!(MODEL_COUNT <= 22, "execution models would run into the other conditions");

const fn model_bit(model: ExecutionModel) -> usize {
    match Kind::ExecutionModel.slot(model.0) {
        Some(slot) => slot % 32,
        None => MODEL_COUNT,
    }
}

impl Conditions {
    pub const ALL_MODELS: Self = Self((1 << MODEL_COUNT) - 1);
    pub const TESSELLATION: Self = Self::TESS_CONTROL.or(Self::TESS_EVALUATION);
    pub const TASK: Self = Self::TASK_NV.or(Self::TASK_EXT);
    pub const MESH: Self = Self::MESH_NV.or(Self::MESH_EXT);
    /// The shader stages that run in workgroups with shared memory.
    pub const COMPUTE_LIKE: Self = Self::COMPUTE.or(Self::TASK).or(Self::MESH);
    /// The ray stages that can trace a ray.
    pub const RAY_TRACERS: Self = Self::RAY_GENERATION.or(Self::CLOSEST_HIT).or(Self::MISS);
    pub const RAY_HITS: Self = Self::INTERSECTION.or(Self::ANY_HIT).or(Self::CLOSEST_HIT);
    pub const RAY_STAGES: Self = Self::RAY_TRACERS.or(Self::RAY_HITS).or(Self::CALLABLE);
    /// The stages from vertex to fragment.
    pub const PIPELINE_STAGES: Self = Self::VERTEX.or(Self::TESSELLATION).or(Self::GEOMETRY).or(Self::FRAGMENT);
    const GRAPHICS_STAGES: Self = Self::PIPELINE_STAGES.or(Self::TASK).or(Self::MESH);
    /// The stages whose family this build lacks. No entry point has one, so the compiler drops what asks for them.
    pub const UNBUILT: Self = (Self::GRAPHICS_STAGES.when(!Feature::Graphics.is_on()))
        .or(Self::RAY_STAGES.when(!Feature::RayTracing.is_on()));

    #[inline]
    pub const fn of(model: ExecutionModel) -> Self {
        const { assert!(model_bit(ExecutionModel::Kernel) == ExecutionModel::Kernel.0 as usize) };
        Self(1 << if seldom!(model.0 > ExecutionModel::Kernel.0) { model_bit(model) } else { model.0 as usize })
    }

    /// Every execution model but these.
    pub const fn other_models(self) -> Self {
        Self::ALL_MODELS.without(self)
    }

    pub fn models(self) -> impl Iterator<Item = ExecutionModel> {
        Kind::ExecutionModel
            .entries()
            .map(|entry| ExecutionModel(entry.value()))
            .filter(move |&model| self.has(Self::of(model)))
    }
}

impl From<Conditions> for u32 {
    fn from(conditions: Conditions) -> u32 {
        conditions.0
    }
}
