//! The classes of instructions, by the unit that runs them.

/// Instructions that take their time in the same way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// Scalar arithmetic, and what else the scalar unit does.
    Scalar,
    /// Scalar loads, stores and cache control.
    ScalarMemory,
    /// Branches, calls and returns.
    Branch,
    /// Vector arithmetic of none of the kinds below.
    Vector,
    /// `v_pk_*` and dot products.
    Packed,
    /// Multiplication of 32-bit integers.
    Multiply,
    /// Arithmetic on 64-bit integers.
    Integer64,
    /// Arithmetic on doubles.
    Double,
    /// Reciprocals, roots, exponentials, logarithms, sines and cosines.
    Transcendental,
    /// `v_permlane*`.
    Permute,
    /// MFMA and WMMA.
    Matrix,
    /// A read of the LDS.
    LdsRead,
    /// A write to the LDS.
    LdsWrite,
    /// An atomic in the LDS, or another of its operations.
    LdsAtomic,
    /// A move between lanes through the LDS's crossbar, which uses no bank.
    LdsPermute,
    /// A vector load.
    Load,
    /// A vector store, or an export.
    Store,
    /// A vector atomic, or control of the vector caches.
    Atomic,
    /// A wait for counters of memory or of the LDS.
    Wait,
    /// `s_nop` and `s_sleep`.
    Nop,
    /// A work-group's barrier.
    Barrier,
    /// Advice to the sequencer, such as `s_delay_alu`, `s_clause` and `s_setprio`.
    Hint,
    /// `s_sendmsg` and the like.
    Message,
    /// `s_endpgm`.
    End,
    /// Text that is not understood.
    #[default]
    Unknown,
}

/// The first row that has the start of a mnemonic gives its class.
const PREFIXES: &[(&[&str], Class)] = &[
    (&["s_endpgm"], Class::End),
    (&["s_nop", "s_sleep"], Class::Nop),
    (&["s_barrier"], Class::Barrier),
    (&["s_delay_alu", "s_clause", "s_waitcnt_depctr", "s_wait_alu", "s_code_end"], Class::Hint),
    (&["s_setprio", "s_inst_prefetch", "s_set_inst_prefetch", "s_singleuse"], Class::Hint),
    (&["s_round_mode", "s_denorm_mode", "s_incperflevel", "s_decperflevel"], Class::Hint),
    (&["s_wait"], Class::Wait),
    (&["s_sendmsg", "s_ttracedata", "s_trap", "s_sethalt", "s_wakeup", "s_icache"], Class::Message),
    (&["s_branch", "s_cbranch", "s_setpc", "s_swappc", "s_call", "s_rfe"], Class::Branch),
    (&["s_load", "s_store", "s_buffer", "s_scratch", "s_atomic", "s_atc"], Class::ScalarMemory),
    (&["s_dcache", "s_gl1", "s_memtime", "s_memrealtime", "s_prefetch"], Class::ScalarMemory),
    (&["v_mfma", "v_smfma", "v_wmma", "v_swmma"], Class::Matrix),
    (&["v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"], Class::Transcendental),
    (&["v_s_"], Class::Transcendental),
    (&["v_permlane"], Class::Permute),
    (&["v_pk_", "v_dot"], Class::Packed),
    (&["v_mul_lo_u32", "v_mul_lo_i32"], Class::Multiply),
    (&["ds_bpermute", "ds_permute", "ds_swizzle"], Class::LdsPermute),
    (&["ds_read", "ds_load", "ds_param_load", "ds_direct_load", "lds_"], Class::LdsRead),
    (&["ds_write", "ds_store_"], Class::LdsWrite),
    (&["ds_"], Class::LdsAtomic),
];

/// The operations of the two arithmetic units: the word after `s_`, `v_` or `v_dual_`, less digits.
const OPERATIONS: &str = "abs absdiff accvgpr add addc addk alignbit alignbyte and andn ashr \
    ashrrev bcnt bfe bfi bfm bfrev bitcmp bitop bitreplicate bitset brev ceil clrexcp cls clz cmov \
    cmovk cmp cmpk cmpx cndmask cselect ctz cubeid cubema cubesc cubetc cvt div ff ffbh ffbl flbit \
    floor fma fmaak fmac fmamk fract frexp get getpc getreg interp ldexp lerp lshl lshlrev lshr \
    lshrrev mac mad madak madmk max maximum maximumminimum maxmin mbcnt med min minimum \
    minimummaximum minmax mov movk movreld movrels movrelsd mqsad msad mul mulk mullit nand nop \
    nor not or orn pack perm pipeflush prng qsad quadmask readfirstlane readlane rndne sad sat \
    screen set setkill setreg setvskip sext sub subb subbrev subrev swap swaprel trig trunc \
    version wqm writelane xad xnor xor";

impl Class {
    pub(super) fn of(mnemonic: &str) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|it| mnemonic.starts_with(it));
        if let Some((_, class)) = PREFIXES.iter().find(|(prefixes, _)| starts(prefixes)) {
            return *class;
        }
        let has = |part| mnemonic.contains(part);
        let mut words = mnemonic.split('_').filter(|word| *word != "dual");
        let unit = words.next().unwrap_or_default();
        let operation = words.next().unwrap_or_default().trim_end_matches(char::is_numeric);
        match unit {
            "exp" | "export" => Self::Store,
            "global" | "buffer" | "tbuffer" | "flat" | "scratch" | "image" => match operation {
                "load" | "sample" | "gather" | "get" | "msaa" | "bvh" => Self::Load,
                "store" => Self::Store,
                "atomic" | "inv" | "invl" | "wb" | "wbl" | "wbinv" | "wbinvl" | "gl" => {
                    Self::Atomic
                }
                _ => Self::Unknown,
            },
            _ if !OPERATIONS.split(' ').any(|known| known == operation) => Self::Unknown,
            "s" => Self::Scalar,
            "v" if has("_f64") => Self::Double,
            "v" if has("_u64") || has("_i64") || has("_b64") => Self::Integer64,
            "v" if matches!(mnemonic, "v_mul_hi_u32" | "v_mul_hi_i32") => Self::Multiply,
            "v" => Self::Vector,
            _ => Self::Unknown,
        }
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::ScalarMemory => "scalar_memory",
            Self::Branch => "branch",
            Self::Vector => "vector",
            Self::Packed => "packed",
            Self::Multiply => "multiply",
            Self::Integer64 => "integer64",
            Self::Double => "double",
            Self::Transcendental => "transcendental",
            Self::Permute => "permute",
            Self::Matrix => "matrix",
            Self::LdsRead => "lds_read",
            Self::LdsWrite => "lds_write",
            Self::LdsAtomic => "lds_atomic",
            Self::LdsPermute => "lds_permute",
            Self::Load => "load",
            Self::Store => "store",
            Self::Atomic => "atomic",
            Self::Wait => "wait",
            Self::Nop => "nop",
            Self::Barrier => "barrier",
            Self::Hint => "hint",
            Self::Message => "message",
            Self::End => "end",
            Self::Unknown => "unknown",
        }
    }

    /// Whether it issues to the vector unit, as matrix instructions do too.
    pub fn is_vector_alu(self) -> bool {
        (Self::Vector..=Self::Matrix).contains(&self)
    }

    /// Whether it goes to the LDS.
    pub fn is_lds(self) -> bool {
        matches!(self, Self::LdsRead | Self::LdsWrite | Self::LdsAtomic | Self::LdsPermute)
    }

    /// Whether it goes to the vector memory path.
    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Atomic)
    }
}
