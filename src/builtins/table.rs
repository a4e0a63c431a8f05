//! The one table of known functions. A call that fits no row is unknown, and only its attributes speak for it.
//!
//! A `known` row says all that its functions do to memory. This one is for `float modf(float x, float *whole)`:
//!
//! ```text
//! known(OpenCl, Math, &[Number, Writes], "modf"),
//! ```
//!
//! A `named` row says only who defines its functions, and what kind they are.

use BuiltinKind::*;
use Effect::*;
use Provider::*;

/// Who defines a function, which decides how its symbol is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    /// Overloaded, and so mangled: `_Z3sinf`.
    OpenCl,
    /// Not mangled: the C library, libdevice and ROCm's library.
    C,
    /// An intrinsic.
    Llvm,
    /// RenderScript's runtime. Mangled.
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinKind {
    /// Maps numbers to numbers.
    Math,
    /// Tells a work-item something about its place in the launch.
    Query,
    /// Waits for the whole work-group. It need not order any memory.
    Barrier,
    /// Orders one work-item's accesses.
    Fence,
    /// Any other operation that the whole work-group takes part in.
    GroupOperation,
    /// The same for a sub-group, warp or wavefront.
    SubGroupOperation,
    Atomic,
    /// `vloadN` and `vstoreN`.
    VectorAccess,
    /// Starts a copy that the whole work-group shares.
    AsyncCopy,
    WaitForCopies,
    Prefetch,
    /// Reads the image, texture or surface that is its first argument.
    ImageRead,
    /// Writes an image, or asks about one.
    Image,
    /// Makes a sampler from its flags.
    MakeSampler,
    /// Intel's: a sub-group reads or writes neighbouring elements.
    BlockRead,
    BlockWrite,
    /// `to_global` and its kin: a cast that gives null for a pointer into another address space.
    SpaceTest,
    Print,
    /// Asks about the device, by a string that the back end reads.
    Reflect,
    Trap,
    /// Reports a failed assertion or a sanitizer's finding. No other code gets to see what it writes.
    Report,
    /// Does nothing. Its attributes claim effects only to keep it in place.
    Hint,
    /// Gives the address of `errno`.
    Errno,
    /// Looks into an allocation, a sampler or the launch, and changes nothing.
    ScriptRead,
    /// Runs the script's own kernel whose slot is the first argument.
    ScriptLaunch,
    /// Only the context's own thread may call it: graphics, or the frame clock.
    ScriptMainThread,
    /// Nothing is known but that the program does not define it.
    Other,
}

impl BuiltinKind {
    pub fn waits_for_group(self) -> bool {
        matches!(self, Barrier | GroupOperation | AsyncCopy | WaitForCopies)
    }

    /// Whether it orders memory, or exchanges values with other work-items.
    pub fn is_collective(self) -> bool {
        self.waits_for_group() || matches!(self, Fence | SubGroupOperation)
    }

    /// Whether work-items may get different results for the same arguments, although it is declared to be pure.
    pub fn depends_on_work_item(self) -> bool {
        matches!(self, Query | Other)
    }
}

/// What a builtin does with one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Takes its value: the argument is no pointer in the source.
    Number,
    /// The argument is an image.
    Handle,
    /// The argument points to the events of asynchronous copies.
    Events,
    /// Moves what it points to into a cache, which no program can observe.
    Caches,
    Reads,
    Writes,
    Updates,
    ReadsAtomically,
    WritesAtomically,
    UpdatesAtomically,
}

pub struct Row {
    pub provider: Provider,
    pub kind: BuiltinKind,
    /// All that it does to memory, argument by argument; any further ones are numbers. With `None`, the row fits every
    /// signature, and the attributes of the call say what it does.
    pub effects: Option<&'static [Effect]>,
    /// Patterns as in a shell, with spaces between them: `{a,b}` is either, and a final `*` is anything.
    pub names: &'static str,
}

const fn known(provider: Provider, kind: BuiltinKind, effects: &'static [Effect], names: &'static str) -> Row {
    Row { provider, kind, effects: Some(effects), names }
}

const fn named(provider: Provider, kind: BuiltinKind, names: &'static str) -> Row {
    Row { provider, kind, effects: None, names }
}

/// OpenCL's work-item functions, whose names and types are in [`crate::target::queries`].
pub const WORK_ITEM_FUNCTION: Row = named(OpenCl, Query, "");

/// The first row that fits both the name and the signature counts.
#[rustfmt::skip]
pub const TABLE: &[Row] = &[
    known(OpenCl, Math, &[], "{,a}{cos,sin,tan}{,h,pi} atan2{,pi} exp{,2,10,m1} log{,2,10,1p,b} pow{,n,r} {,r}sqrt"),
    known(OpenCl, Math, &[], "cbrt erf{,c} hypot {l,t}gamma rootn degrees radians ilogb ldexp nan nextafter"),
    known(OpenCl, Math, &[], "{half,native}_{cos,divide,exp,exp10,exp2,log,log10,log2,powr,recip,rsqrt,sin,sqrt,tan}"),
    known(OpenCl, Math, &[], "ceil floor rint round trunc copysign sign{,bit} f{abs,dim,ma,max,min,mod} remainder"),
    known(OpenCl, Math, &[], "{max,min}{,mag} clamp mad mix {,smooth}step abs{,_diff} {add,sub,mad}_sat {,r}hadd"),
    known(OpenCl, Math, &[], "{mad,mul}{24,_hi} clz ctz popcount rotate upsample bit_reverse {,bit}select"),
    known(OpenCl, Math, &[], "bitfield_{extract_signed,extract_unsigned,insert} all any shuffle{,2}"),
    known(OpenCl, Math, &[], "is{finite,inf,nan,normal} is{,not}equal is{greater,less}{,equal} islessgreater"),
    known(OpenCl, Math, &[], "is{,un}ordered cross {,fast_}{distance,length,normalize} {,arm_}dot{,_acc_sat}"),
    known(OpenCl, Math, &[], "arm_dot_acc dot_{,acc_sat_}4x8packed_{ss_int,su_int,us_int,uu_uint}"),
    known(OpenCl, Math, &[], "amd_{bfe,bfm,bitalign,bytealign,lerp,max3,median3,min3,pack} amd_unpack{0,1,2,3}"),
    known(OpenCl, Math, &[], "amd_{,m,q,mq}sad amd_sad{4,d,hi,w}"),
    known(OpenCl, Math, &[], "convert_{,u}{char,short,int,long}{,2,3,4,8,16}{,_sat}{,_rte,_rtn,_rtp,_rtz}"),
    known(OpenCl, Math, &[], "convert_{half,float,double}{,2,3,4,8,16}{,_rte,_rtn,_rtp,_rtz}"),
    known(OpenCl, Math, &[Number, Writes], "fract frexp lgamma_r modf sincos"),
    known(OpenCl, Math, &[Number, Number, Writes], "remquo"),

    known(OpenCl, VectorAccess, &[Number, Reads], "vload{,_half,a_half}{,2,3,4,8,16}"),
    known(OpenCl, VectorAccess, &[Number, Number, Writes], "vstore{,_half,a_half}{,2,3,4,8,16}{,_rte,_rtn,_rtp,_rtz}"),
    known(OpenCl, Prefetch, &[Caches], "prefetch"),
    known(OpenCl, AsyncCopy, &[Writes, Reads], "async_work_group_{,strided_}copy"),
    known(OpenCl, WaitForCopies, &[Number, Events], "wait_group_events"),
    // A wait must stay a real one while any copy is left to the device, so extensions' copies count too.
    named(OpenCl, AsyncCopy, "async_work_group_*"),

    known(OpenCl, Atomic, &[Writes], "atomic_init"),
    known(OpenCl, Atomic, &[ReadsAtomically], "atomic_load{,_explicit}"),
    known(OpenCl, Atomic, &[WritesAtomically], "atomic_{store,flag_clear}{,_explicit}"),
    known(OpenCl, Atomic, &[UpdatesAtomically], "{atom,atomic}_{add,and,cmpxchg,dec,inc,max,min,or,sub,xchg,xor}"),
    known(OpenCl, Atomic, &[UpdatesAtomically], "atomic_fetch_{add,and,max,min,or,sub,xor}{,_explicit}"),
    known(OpenCl, Atomic, &[UpdatesAtomically], "atomic_{exchange,flag_test_and_set}{,_explicit}"),
    known(OpenCl, Atomic, &[UpdatesAtomically, Updates], "atomic_compare_exchange_{strong,weak}{,_explicit}"),

    known(OpenCl, Barrier, &[], "{,work_group_}barrier"),
    known(OpenCl, Fence, &[], "{,read_,write_}mem_fence atomic_work_item_fence"),
    known(OpenCl, GroupOperation, &[], "work_group_{all,any,broadcast}"),
    known(OpenCl, GroupOperation, &[],
        "work_group_{reduce,scan_exclusive,scan_inclusive}_{,logical_}{add,and,max,min,mul,or,xor}"),
    known(OpenCl, SubGroupOperation, &[],
        "sub_group_{,non_uniform_}{reduce,scan_exclusive,scan_inclusive}_{,logical_}{add,and,max,min,mul,or,xor}"),
    known(OpenCl, SubGroupOperation, &[], "sub_group_clustered_reduce_{,logical_}{add,and,max,min,mul,or,xor}"),
    known(OpenCl, SubGroupOperation, &[], "sub_group_{,non_uniform_}{all,all_equal,any,broadcast,broadcast_first}"),
    known(OpenCl, SubGroupOperation, &[], "sub_group_{barrier,elect,inverse_ballot} sub_group_{,clustered_}rotate"),
    known(OpenCl, SubGroupOperation, &[], "sub_group_shuffle{,_down,_up,_xor} sub_group_ballot{,_find_lsb,_find_msb}"),
    known(OpenCl, SubGroupOperation, &[], "sub_group_ballot_{bit_count,bit_extract,exclusive_scan,inclusive_scan}"),
    named(OpenCl, Query, "get_sub_group_{eq,ge,gt,le,lt}_mask"),

    known(OpenCl, ImageRead, &[Handle], "read_image{f,h,i,ui}"),
    known(OpenCl, Image, &[Handle], "get_image_{array_size,depth,dim,height,num_mip_levels,num_samples,width}"),
    known(OpenCl, Image, &[Handle], "get_image_channel_{data_type,order}"),
    named(OpenCl, Image, "write_image{f,h,i,ui}"),

    named(OpenCl, BlockRead, "intel_sub_group_block_read*"),
    named(OpenCl, BlockWrite, "intel_sub_group_block_write*"),
    named(OpenCl, Print, "__spirv_ocl_printf"),
    named(OpenCl, Other, "{create_user,is_valid,release,retain}_event set_user_event_status enqueue_marker"),
    named(OpenCl, Other, "capture_event_profiling_info get_default_queue get_fence is_valid_reserve_id"),
    named(OpenCl, Other, "ndrange_{1,2,3}D clock_read_{,hilo_}{device,sub_group,work_group} intel_* __*"),

    known(C, Math, &[], "__nv_* __ocml_*"),
    known(C, Math, &[Number, Writes], "__nv_{frexp,modf}{,f} __ocml_{fract,frexp,lgamma_r,modf,sincos,sincospi}_*"),
    known(C, Math, &[Number, Writes, Writes], "__nv_{,fast_}sincos{,pi}{,f}"),
    known(C, Math, &[Number, Number, Writes], "__nv_remquo{,f} __ocml_remquo_*"),
    known(C, Math, &[Reads], "__nv_nan{,f}"),
    known(C, Math, &[Number, Reads], "__nv_{,r}norm{,f}"),
    known(C, Reflect, &[Reads], "__nvvm_reflect*"),
    named(C, MakeSampler, "__translate_sampler_initializer"),
    named(C, SpaceTest, "__to_{global,local,private}"),
    named(C, Print, "printf vprintf __spirv_ocl_printf*"),
    named(C, Report, "abort __assert{,_}fail __ubsan_handle_*"),
    named(C, Errno, "__errno_location __errno __error _errno"),
    named(C, Other, "malloc free __*"),

    known(Llvm, Barrier, &[], "llvm.nvvm.{barrier0,barrier.cta.sync.aligned.all} llvm.amdgcn.s.barrier"),
    known(Llvm, GroupOperation, &[], "llvm.nvvm.barrier* llvm.nvvm.bar.sync*"),
    known(Llvm, SubGroupOperation, &[], "llvm.nvvm.bar.warp.sync llvm.amdgcn.wave.barrier"),
    known(Llvm, Fence, &[], "llvm.nvvm.membar.* llvm.amdgcn.s.waitcnt*"),
    known(Llvm, Trap, &[], "llvm.{,ubsan}trap"),
    named(Llvm, Query, "llvm.spv.* llvm.amdgcn.mbcnt.*"),
    named(Llvm, ImageRead, "llvm.nvvm.{tex,tld4,suld}.* llvm.amdgcn.s.buffer.load*"),
    named(Llvm, Reflect, "llvm.nvvm.reflect"),
    named(Llvm, Hint, "llvm.{assume,pseudoprobe,experimental.noalias.scope.decl} llvm.{instrprof,lifetime,prefetch}*"),

    named(Script, Math, "rs{PackColorTo8888,UnpackColor8888,YuvToRGBA,MatrixGet,MatrixMultiply,QuaternionDot}*"),
    named(Script, Math, "rsClamp rsFrac"),
    named(Script, ScriptRead, "rsGet{ElementAt,Dim,Array,Face,Lod}* rsAllocation{GetDim,VLoadX}* rs{Sample,IsObject}*"),
    named(Script, ScriptLaunch, "rsForEachInternal"),
    named(Script, ScriptMainThread, "rsg* rsGetDt color"),
];

impl Row {
    pub fn has_name(&self, name: &str) -> bool {
        self.names.split(' ').any(|pattern| matches(pattern, name))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('{') else {
        return pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    };
    let Some(name) = name.strip_prefix(start) else { return false };
    let (choices, pattern) = rest.split_once('}').expect("the table closes its braces");
    choices.split(',').filter_map(|choice| name.strip_prefix(choice)).any(|name| matches(pattern, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names() {
        for name in ["sin", "asinh", "cospi"] {
            assert!(matches("{,a}{cos,sin}{,h,pi}", name), "{name}");
        }
        for name in ["", "a", "sincos", "sinhpi", "my_sin"] {
            assert!(!matches("{,a}{cos,sin}{,h,pi}", name), "{name}");
        }
        assert!(matches("__nv_*", "__nv_sinf") && !matches("__nv_*", "__nvvm_reflect"));
    }

    #[test]
    fn braces_are_closed_and_not_nested() {
        for pattern in TABLE.iter().flat_map(|row| row.names.split(' ')) {
            let braces: String = pattern.chars().filter(|&character| "{}".contains(character)).collect();
            assert_eq!(braces, "{}".repeat(braces.len() / 2), "{pattern}");
        }
    }
}
