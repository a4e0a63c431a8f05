//! The kinds of attribute that kerf reads or writes.

use std::fmt;

macro_rules! attrs {
    ($($variant:ident = $name:literal,)*) => {
        /// A kind of attribute. An [`Attribute`](super::Attribute) is a kind together with its value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Attr<'a> {
            $($variant,)*
            /// A string attribute that is kerf's own, and so a constant of the module that gives it its meaning, or
            /// one of a family whose names are computed, such as `amdgpu-no-INPUT`.
            Named(&'a str),
        }

        impl<'a> Attr<'a> {
            /// As textual IR spells it.
            pub const fn name(self) -> &'a str {
                match self {
                    $(Attr::$variant => $name,)*
                    Attr::Named(name) => name,
                }
            }
        }
    };
}

attrs! {
    // Built into LLVM.
    Align = "align",
    AlignStack = "alignstack",
    AlwaysInline = "alwaysinline",
    ByRef = "byref",
    ByVal = "byval",
    Captures = "captures",
    Convergent = "convergent",
    Dereferenceable = "dereferenceable",
    Initializes = "initializes",
    InReg = "inreg",
    Memory = "memory",
    MinSize = "minsize",
    NoAlias = "noalias",
    NoCapture = "nocapture",
    NoImplicitFloat = "noimplicitfloat",
    NoInline = "noinline",
    NonNull = "nonnull",
    NoReturn = "noreturn",
    NoSync = "nosync",
    NoUndef = "noundef",
    NoUnwind = "nounwind",
    NullPointerIsValid = "null_pointer_is_valid",
    OptNone = "optnone",
    OptSize = "optsize",
    ReadNone = "readnone",
    ReadOnly = "readonly",
    SanitizeAddress = "sanitize_address",
    SanitizeHwAddress = "sanitize_hwaddress",
    SanitizeMemory = "sanitize_memory",
    SanitizeThread = "sanitize_thread",
    SignExt = "signext",
    StrictFp = "strictfp",
    StructRet = "sret",
    UwTable = "uwtable",
    VScaleRange = "vscale_range",
    WillReturn = "willreturn",
    Speculatable = "speculatable",
    WriteOnly = "writeonly",
    ZeroExt = "zeroext",

    // String attributes that clang and the back ends agree on.
    AmdgpuFlatWorkGroupSize = "amdgpu-flat-work-group-size",
    AmdgpuIeee = "amdgpu-ieee",
    AmdgpuImplicitArgNumBytes = "amdgpu-implicitarg-num-bytes",
    AmdgpuNoImplicitArgPtr = "amdgpu-no-implicitarg-ptr",
    DenormalFpMath = "denormal-fp-math",
    DenormalFpMathF32 = "denormal-fp-math-f32",
    MinLegalVectorWidth = "min-legal-vector-width",
    NoInfsFpMath = "no-infs-fp-math",
    NoNansFpMath = "no-nans-fp-math",
    NoSignedZerosFpMath = "no-signed-zeros-fp-math",
    NvvmClusterDim = "nvvm.cluster_dim",
    NvvmMaxNtid = "nvvm.maxntid",
    NvvmReqNtid = "nvvm.reqntid",
    PreferVectorWidth = "prefer-vector-width",
    TargetCpu = "target-cpu",
    TargetFeatures = "target-features",
    UniformWorkGroupSize = "uniform-work-group-size",
}

impl fmt::Display for Attr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
