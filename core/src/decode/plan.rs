//! How each opcode is decoded and where it may stand, worked out at compile time.

use crate::grammar::{Entry, Kind, Op, Quantity};

flags! {
    /// Where in the logical layout of section 2.4 an instruction stands. Module-level places only rise.
    Place: u32 {
        CAPABILITIES = 0,
        EXTENSIONS = 1,
        IMPORTS = 2,
        MEMORY_MODEL = 3,
        ADDRESSING_MODE = 4,
        ENTRY_POINTS = 5,
        MODES = 6,
        SOURCES = 7,
        NAMES = 8,
        PROCESSES = 9,
        ANNOTATIONS = 10,
        GLOBALS = 11,
        BETWEEN_FUNCTIONS = 12,
        BETWEEN_GRAPHS = 13,
        END = 14,

        PARAMETERS = 16,
        BETWEEN_BLOCKS = 17,
        /// The head of a function's first block.
        VARIABLES = 18,
        /// The head of any other block.
        PHIS = 19,
        BODY = 20,
        AFTER_SELECTION_MERGE = 21,
        AFTER_LOOP_MERGE = 22,

        GRAPH_INPUTS = 24,
        GRAPH_BODY = 25,
        GRAPH_OUTPUTS = 26,
    }
}

impl Place {
    pub const MODULE: Self = Self(0xffff);
    pub const HEAD: Self = Self::VARIABLES.or(Self::PHIS);
    pub const BLOCK: Self = Self::HEAD.or(Self::BODY);
    pub const AFTER_MERGE: Self = Self::AFTER_SELECTION_MERGE.or(Self::AFTER_LOOP_MERGE);
    pub const FUNCTION: Self = Self::PARAMETERS.or(Self::BETWEEN_BLOCKS).or(Self::BLOCK).or(Self::AFTER_MERGE);
    pub const GRAPH: Self = Self::GRAPH_INPUTS.or(Self::GRAPH_BODY).or(Self::GRAPH_OUTPUTS);
}

flags! {
    Traits: u16 {
        HAS_TYPE = 0,
        HAS_RESULT = 1,
        DECLARES_TYPE = 2,
        CONSTANT = 3,
        SPEC_CONSTANT = 4,
        /// Its operands may be types.
        TAKES_TYPES = 5,
        /// Its operands may be results that have no type, such as strings.
        TAKES_UNTYPED = 6,
        /// It does not end the run of variables or phis at the head of a block.
        KEEPS_HEAD = 7,
        /// A debug or annotation instruction.
        DESCRIBES = 8,
        /// It belongs to a non-semantic set. No opcode has this alone.
        NON_SEMANTIC = 9,
        /// Its rule decodes its operands, when its result is already defined.
        DECODES_ITSELF = 10,
        /// A type that may be declared only once.
        UNIQUE = 11,
        /// It can take a logical pointer with no variable-pointer capability.
        TAKES_POINTERS = 14,
        /// Likewise, it can give one.
        MAKES_POINTERS = 15,
    }
}

/// What follows an instruction's leading ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    Nothing,
    Ids,
    Literals,
    /// The rest of the grammar's operand list, which may be left out.
    Optional,
    /// The rest of the grammar's operand list.
    Listed,
    /// The opcode's rule decodes it.
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub places: Place,
    pub traits: Traits,
    /// How many required ids follow the result.
    pub ids: u8,
    pub tail: Tail,
}

pub(crate) const OP_SLOTS: usize = Kind::Op.slots().len();

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static PLANS: [Plan; OP_SLOTS] = {
    let mut plans = [Plan::UNKNOWN; OP_SLOTS];
    let mut slot = 0;
    while slot < OP_SLOTS {
        plans[slot] = Plan::make(&Kind::Op.slots()[slot]);
        slot += 1;
    }
    plans
};

/// For small builds: the plans that differ, and which of them each opcode has.
#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static SHARED_PLANS: ([Plan; 200], [u8; OP_SLOTS]) = {
    let (mut plans, mut choices, mut count, mut slot) = ([Plan::UNKNOWN; _], [0; _], 0, 0);
    while slot < OP_SLOTS {
        let mut choice = 0;
        plans[count] = PLANS[slot];
        while plans[choice].bits() != PLANS[slot].bits() {
            choice += 1;
        }
        choices[slot] = choice as u8;
        count += (choice == count) as usize;
        slot += 1;
    }
    (plans, choices)
};

/// An opcode's index in the tables that have a row for each.
#[inline]
pub(crate) const fn op_slot(op: Op) -> Option<usize> {
    Kind::Op.slot(op.0 as u32)
}

impl Plan {
    const UNKNOWN: Self = Self { places: Place::NONE, traits: Traits::NONE, ids: 0, tail: Tail::Own };

    #[inline]
    pub const fn of(op: Op) -> &'static Self {
        match op_slot(op) {
            Some(slot) => Self::at(slot),
            None => &Self::UNKNOWN,
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub const fn at(slot: usize) -> &'static Self {
        let found = match SHARED_PLANS.1.split_at_checked(slot) {
            _ if cfg!(feature = "fast") => PLANS.split_at_checked(slot),
            Some((_, &[choice, ..])) => SHARED_PLANS.0.split_at_checked(choice as usize),
            _ => None,
        };
        if let Some((_, [plan, ..])) = found { plan } else { &Self::UNKNOWN }
    }

    const fn bits(self) -> u64 {
        let Self { places, traits, ids, tail } = self;
        (places.0 as u64) << 32 | (traits.0 as u64) << 16 | (ids as u64) << 8 | tail as u64
    }

    /// How many of the grammar's operands stand before the tail.
    #[cfg_attr(feature = "fast", inline(always))]
    pub const fn head(&self) -> usize {
        self.traits.has(Traits::HAS_TYPE) as usize + self.traits.has(Traits::HAS_RESULT) as usize + self.ids as usize
    }

    /// The ids at the start of these operands that the pass checks.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn ids_of<'w>(&self, operands: &'w [u32]) -> &'w [u32] {
        if self.tail == Tail::Ids { operands } else { operands.get(..self.ids.into()).unwrap_or_default() }
    }

    /// Whether a quick copy leaves distant operands to `uses::track`. A type or a constant has none.
    #[cfg_attr(feature = "fast", inline(always))]
    pub const fn is_tracked_late(&self) -> bool {
        !self.traits.has(Traits::DECLARES_TYPE.or(Traits::CONSTANT))
    }

    const fn make(entry: &Entry) -> Self {
        let op = Op(entry.value() as u16);
        let (mut traits, mut ids, mut operands) = (op.classify(), 0, entry.operands());
        let own = op.own_tail_after();
        while let [operand, rest @ ..] = operands {
            match (operand.kind, operand.quantity) {
                (Kind::IdResultType, _) => traits = traits.or(Traits::HAS_TYPE),
                (Kind::IdResult, _) => traits = traits.or(Traits::HAS_RESULT),
                _ if matches!(own, Some(leading) if leading == ids) => break,
                (Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics, Quantity::One) => ids += 1,
                _ => break,
            }
            operands = rest;
        }
        let tail = match operands {
            _ if own.is_some() => Tail::Own,
            [] => Tail::Nothing,
            [next, ..] => match (next.kind, next.quantity) {
                (Kind::IdRef, Quantity::Any) => Tail::Ids,
                (Kind::LiteralInteger, Quantity::Any) => Tail::Literals,
                (_, Quantity::One) => Tail::Listed,
                _ => Tail::Optional,
            },
        };
        Self { places: op.places(), traits, ids, tail }
    }
}

impl Op {
    #[inline]
    pub(crate) fn has(self, traits: Traits) -> bool {
        Plan::of(self).traits.has(traits)
    }

    /// Whether the operand at this index after the result may name an id that is defined later.
    pub(crate) fn may_refer_forward(self, index: usize) -> bool {
        match self {
            Op::FunctionCall
            | Op::ConstantFunctionPointerINTEL
            | Op::GetKernelWorkGroupSize
            | Op::GetKernelPreferredWorkGroupSizeMultiple
            | Op::GraphEntryPointARM => index == 0,
            Op::GetKernelNDrangeSubGroupCount
            | Op::GetKernelNDrangeMaxSubGroupSize
            | Op::CooperativeMatrixPerElementOpEXT => index == 1,
            Op::CooperativeMatrixReduceEXT => index == 2,
            Op::CooperativeMatrixLoadTensorNV => index > 4,
            Op::EnqueueKernel => index == 6,
            Op::GroupDecorate | Op::GroupMemberDecorate => index > 0,
            Op::Line => false,
            _ => {
                self.has(Traits::DESCRIBES) && !among!(self, Source)
                    || among!(
                        self,
                        EntryPoint
                            | ExecutionMode
                            | ExecutionModeId
                            | TypeForwardPointer
                            | ExtInstWithForwardRefsKHR
                            | ConditionalEntryPointINTEL
                            | ConditionalCapabilityINTEL
                            | ConditionalExtensionINTEL
                    )
            }
        }
    }

    /// For opcodes whose rule decodes their operands, how many leading ids it leaves to the pass.
    const fn own_tail_after(self) -> Option<u8> {
        match self {
            Op::BranchConditional | Op::Switch | Op::ConditionalEntryPointINTEL => Some(1),
            Op::EntryPoint => Some(0),
            Op::Load | Op::GroupDecorate => Some(1),
            Op::Store => Some(2),
            _ if among!(
                self,
                Branch
                    | SelectionMerge
                    | LoopMerge
                    | Phi
                    | Constant
                    | SpecConstant
                    | SpecConstantOp
                    | Name
                    | MemberName
                    | Decorate
                    | MemberDecorate
                    | Capability
                    | ConditionalCapabilityINTEL
                    | ExecutionMode
                    | ExecutionModeId
                    | Variable
                    | ExtInst
                    | ExtInstWithForwardRefsKHR
            ) =>
            {
                Some(0)
            }
            _ => None,
        }
    }

    const fn declares_type(self) -> bool {
        matches!(self.0, 19..=38)
            || among!(
                self,
                TypePipeStorage
                    | TypeNamedBarrier
                    | TypeAccelerationStructureKHR
                    | TypeRayQueryKHR
                    | TypeHitObjectNV
                    | TypeHitObjectEXT
                    | TypeCooperativeMatrixNV
                    | TypeCooperativeMatrixKHR
                    | TypeVectorIdEXT
                    | TypeTensorLayoutNV
                    | TypeTensorViewNV
                    | TypeTensorARM
                    | TypeGraphARM
                    | TypeUntypedPointerKHR
                    | TypeBufferEXT
                    | TypeNodePayloadArrayAMDX
                    | TypeTaskSequenceALTERA
            )
    }

    const fn declares_spec_constant(self) -> bool {
        among!(
            self,
            SpecConstantTrue
                | SpecConstantFalse
                | SpecConstant
                | SpecConstantComposite
                | SpecConstantOp
                | SpecConstantCompositeReplicateEXT
                | SpecConstantDataKHR
                | SpecConstantArchitectureINTEL
                | SpecConstantTargetINTEL
                | SpecConstantCapabilitiesINTEL
        )
    }

    const fn declares_constant(self) -> bool {
        self.declares_spec_constant()
            || among!(
                self,
                ConstantTrue
                    | ConstantFalse
                    | Constant
                    | ConstantComposite
                    | ConstantSampler
                    | ConstantNull
                    | ConstantCompositeReplicateEXT
                    | ConstantDataKHR
                    | ConstantSizeOfEXT
                    | ConstantFunctionPointerINTEL
                    | ConstantStringAMDX
                    | SpecConstantStringAMDX
                    | GraphConstantARM
                    | AsmTargetINTEL
                    | AsmINTEL
            )
    }

    const fn annotates(self) -> bool {
        among!(
            self,
            Decorate
                | DecorateId
                | DecorateString
                | MemberDecorate
                | MemberDecorateIdEXT
                | MemberDecorateString
                | GroupDecorate
                | GroupMemberDecorate
        )
    }

    const fn is_between(self, first: Self, last: Self) -> bool {
        first.0 <= self.0 && self.0 <= last.0
    }

    /// The instructions that give a pointer into the same object as the one they take.
    const fn derives_pointer(self) -> bool {
        among!(
            self,
            AccessChain
                | InBoundsAccessChain
                | UntypedAccessChainKHR
                | UntypedInBoundsAccessChainKHR
                | RawAccessChainNV
                | ImageTexelPointer
                | UntypedImageTexelPointerEXT
                | BufferPointerEXT
                | CopyObject
        )
    }

    const fn makes_pointers(self) -> bool {
        self.derives_pointer()
            || among!(
                self,
                Variable
                    | UntypedVariableKHR
                    | FunctionParameter
                    | Undef
                    | ConstantFunctionPointerINTEL
                    | AllocateNodePayloadsAMDX
            )
    }

    const fn takes_pointers(self) -> bool {
        let is_atomic = self.is_between(Op::AtomicLoad, Op::AtomicXor)
            || among!(self, AtomicFlagTestAndSet | AtomicFlagClear | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT);
        // Ray queries and hit objects are only ever named by pointer.
        let handles_rays = self.is_between(Op::RayQueryInitializeKHR, Op::RayQueryGetIntersectionTypeKHR)
            || self.is_between(Op::RayQueryGetRayTMinKHR, Op::RayQueryGetIntersectionWorldToObjectKHR)
            || self.is_between(Op::HitObjectRecordHitMotionNV, Op::ReorderThreadWithHitObjectNV)
            || self.is_between(Op::HitObjectRecordFromQueryEXT, Op::HitObjectGetRayTMaxEXT)
            || self.is_between(Op::TraceMotionNV, Op::RayQueryGetIntersectionTriangleVertexPositionsKHR)
            || self.is_between(Op::RayQueryGetIntersectionClusterIdNV, Op::HitObjectIsMissEXT)
            || self.is_between(Op::RayQueryGetIntersectionSpherePositionNV, Op::RayQueryIsLSSHitNV)
            || among!(self, TraceRayKHR | ExecuteCallableKHR);
        let is_cooperative = among!(
            self,
            CooperativeMatrixLoadKHR
                | CooperativeMatrixStoreKHR
                | CooperativeMatrixLoadNV
                | CooperativeMatrixStoreNV
                | CooperativeMatrixLoadTensorNV
                | CooperativeMatrixStoreTensorNV
                | CooperativeVectorLoadNV
                | CooperativeVectorStoreNV
                | CooperativeVectorMatrixMulNV
                | CooperativeVectorMatrixMulAddNV
                | CooperativeVectorOuterProductAccumulateNV
                | CooperativeVectorReduceSumAccumulateNV
        );
        self.derives_pointer()
            || is_atomic
            || handles_rays
            || is_cooperative
            || among!(
                self,
                Load | Store
                    | CopyMemory
                    | CopyMemorySized
                    | ArrayLength
                    | UntypedArrayLengthKHR
                    | FunctionCall
                    | ExtInst
                    | EntryPoint
                    | GraphEntryPointARM
                    | EmitMeshTasksEXT
                    | PredicatedLoadINTEL
                    | PredicatedStoreINTEL
                    | EnqueueNodePayloadsAMDX
                    | NodePayloadArrayLengthAMDX
                    | IsNodePayloadValidAMDX
                    | FinishWritingNodePayloadAMDX
            )
    }

    const fn classify(self) -> Traits {
        let describes = self.annotates() || among!(self, Source | Name | MemberName | Line);
        let takes_either = describes
            || among!(
                self,
                Function
                    | SizeOf
                    | CooperativeMatrixLengthNV
                    | CooperativeMatrixLengthKHR
                    | AsmINTEL
                    | AbortKHR
                    | UntypedVariableKHR
                    | UntypedAccessChainKHR
                    | UntypedInBoundsAccessChainKHR
                    | UntypedPtrAccessChainKHR
                    | UntypedInBoundsPtrAccessChainKHR
                    | UntypedArrayLengthKHR
            );
        let takes_types = self.declares_type()
            || among!(self, TypeForwardPointer | ConstantSizeOfEXT | BufferPointerEXT | UntypedImageTexelPointerEXT);
        let takes_untyped =
            among!(self, AliasScopeDeclINTEL | AliasScopeListDeclINTEL | ExtInst | ExtInstWithForwardRefsKHR);
        let keeps_head =
            among!(self, Variable | UntypedVariableKHR | Phi | Line | NoLine | ExtInst | ExtInstWithForwardRefsKHR);
        let may_repeat = among!(
            self,
            TypeArray | TypeRuntimeArray | TypeNodePayloadArrayAMDX | TypeStruct | TypePointer | TypeUntypedPointerKHR
        );
        Traits::DECLARES_TYPE
            .when(self.declares_type())
            .or(Traits::UNIQUE.when(self.declares_type() && !may_repeat))
            .or(Traits::CONSTANT.when(self.declares_constant()))
            .or(Traits::SPEC_CONSTANT.when(self.declares_spec_constant()))
            .or(Traits::DESCRIBES.when(describes))
            .or(Traits::TAKES_TYPES.when(takes_either || takes_types))
            .or(Traits::TAKES_UNTYPED.when(takes_either || takes_untyped))
            .or(Traits::KEEPS_HEAD.when(keeps_head))
            .or(Traits::TAKES_POINTERS.when(self.takes_pointers()))
            .or(Traits::MAKES_POINTERS.when(self.makes_pointers()))
    }

    const fn places(self) -> Place {
        let code = Place::GLOBALS.or(Place::BETWEEN_FUNCTIONS).or(Place::FUNCTION.without(Place::AFTER_MERGE));
        match self {
            Op::Capability | Op::ConditionalCapabilityINTEL => Place::CAPABILITIES,
            Op::Extension | Op::ConditionalExtensionINTEL => Place::EXTENSIONS,
            Op::ExtInstImport => Place::IMPORTS,
            Op::MemoryModel => Place::MEMORY_MODEL,
            Op::SamplerImageAddressingModeNV => Place::ADDRESSING_MODE,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => Place::ENTRY_POINTS,
            Op::ExecutionMode | Op::ExecutionModeId => Place::MODES,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Place::SOURCES,
            Op::Name | Op::MemberName => Place::NAMES,
            Op::ModuleProcessed => Place::PROCESSES,
            Op::DecorationGroup | Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {
                Place::ANNOTATIONS
            }
            _ if self.annotates() => Place::ANNOTATIONS,
            _ if self.declares_type() || self.declares_constant() => Place::GLOBALS,
            Op::TypeForwardPointer => Place::GLOBALS,
            Op::Variable | Op::UntypedVariableKHR => Place::GLOBALS.or(Place::VARIABLES),
            Op::Undef | Op::PoisonKHR => Place::GLOBALS.or(Place::BLOCK),
            Op::Line | Op::NoLine => code,
            // The instruction set narrows this.
            Op::ExtInst => code.or(Place::BETWEEN_GRAPHS).or(Place::GRAPH),
            Op::ExtInstWithForwardRefsKHR => code.or(Place::GRAPH),
            Op::Function => Place::BETWEEN_FUNCTIONS,
            Op::FunctionParameter => Place::PARAMETERS,
            Op::Label | Op::FunctionEnd => Place::PARAMETERS.or(Place::BETWEEN_BLOCKS),
            Op::Phi => Place::PHIS,
            Op::Branch => Place::BLOCK.or(Place::AFTER_LOOP_MERGE),
            Op::BranchConditional => Place::BLOCK.or(Place::AFTER_MERGE),
            Op::Switch => Place::BLOCK.or(Place::AFTER_SELECTION_MERGE),
            Op::GraphARM | Op::GraphEntryPointARM => Place::BETWEEN_GRAPHS,
            Op::GraphInputARM => Place::GRAPH_INPUTS,
            Op::GraphSetOutputARM => Place::GRAPH,
            Op::GraphEndARM => Place::GRAPH_OUTPUTS,
            Op::CompositeExtract => Place::BLOCK.or(Place::GRAPH_INPUTS).or(Place::GRAPH_BODY),
            _ => Place::BLOCK,
        }
    }
}
