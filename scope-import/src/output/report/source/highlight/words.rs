//! The classes of tokens, and the words of each language that have one.

use rustc_hash::FxHashMap;

use super::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Plain,
    Comment,
    String,
    Constant,
    Keyword,
    /// A keyword that is followed by the name that it defines.
    Definer,
    Definition,
    /// What the language or its compiler provides: functions, attributes and directives.
    Builtin,
}

impl Class {
    /// What `page/style/source.css` knows the class by.
    pub fn letter(self) -> char {
        match self {
            Self::Plain => ' ',
            Self::Comment => 'c',
            Self::String => 's',
            Self::Constant => 'n',
            Self::Keyword | Self::Definer => 'k',
            Self::Definition => 'f',
            Self::Builtin => 't',
        }
    }
}

pub fn words(language: Language) -> FxHashMap<&'static str, Class> {
    let lists = match language {
        Language::Rust => RUST,
        Language::C => C,
        Language::Python => PYTHON,
        Language::FreeFortran | Language::FixedFortran => FORTRAN,
    };
    let classed = |(class, list): (Class, &'static str)| {
        list.split_whitespace().map(move |word| (word, class))
    };
    lists.into_iter().flat_map(classed).collect()
}

type Lists = [(Class, &'static str); 4];

const RUST: Lists = [
    (Class::Definer, "enum fn mod struct trait type"),
    (
        Class::Keyword,
        "as async await bool break char const continue crate dyn else extern f32 f64 for i8 i16
         i32 i64 i128 if impl in isize let loop match move mut pub ref return self Self static str
         super u8 u16 u32 u64 u128 unsafe use usize where while",
    ),
    (Class::Constant, "false true"),
    (
        Class::Builtin,
        "Box Err None Ok Option Result Some String Vec",
    ),
];

const C: Lists = [
    (Class::Definer, "class concept enum namespace struct union"),
    (
        Class::Keyword,
        "alignas alignof asm auto bool break case catch char co_await co_return co_yield const
         const_cast consteval constexpr constinit continue decltype default delete do double
         dynamic_cast else explicit export extern final float for friend goto if inline int long
         mutable new noexcept operator override private protected public register reinterpret_cast
         requires restrict return short signed sizeof static static_assert static_cast switch
         template this thread_local throw try typedef typeid typename typeof unsigned using virtual
         void volatile while _Atomic _Bool _Complex _Generic _Static_assert _Thread_local
         __attribute__ __constant__ __device__ __global__ __host__ __restrict __restrict__
         __shared__",
    ),
    (Class::Constant, "false NULL nullptr true"),
    (
        Class::Builtin,
        "assert calloc fabs fprintf free int8_t int16_t int32_t int64_t intptr_t malloc memcpy
         memset pow printf ptrdiff_t realloc size_t sqrt ssize_t uint8_t uint16_t uint32_t uint64_t
         uintptr_t",
    ),
];

const PYTHON: Lists = [
    (Class::Definer, "class def"),
    (
        Class::Keyword,
        "and as assert async await break continue del elif else except finally for from global if
         import in is lambda nonlocal not or pass raise return try while with yield",
    ),
    (Class::Constant, "False None True"),
    (
        Class::Builtin,
        "abs all any bool bytes dict enumerate float int isinstance len list map max min open print
         range reversed round set sorted str sum super tuple type zip",
    ),
];

/// In lower case.
const FORTRAN: Lists = [
    (
        Class::Definer,
        "entry function interface module program subroutine",
    ),
    (
        Class::Keyword,
        "abstract allocatable allocate assignment associate asynchronous backspace bind block call
         case character class close codimension common complex concurrent contains contiguous
         continue critical cycle data deallocate default deferred dimension do double elemental
         else elseif elsewhere end enddo endfunction endif endinterface endmodule endprogram
         endselect endsubroutine endtype endwhere enum enumerator equivalence error exit extends
         external final flush forall format generic go goto if implicit import impure in include
         inout inquire integer intent intrinsic is logical namelist non_overridable none nopass
         nullify only open operator optional out parameter pass pointer precision print private
         procedure protected public pure read real recursive result return rewind save select
         sequence stop submodule sync target then to type use value volatile where while write",
    ),
    (Class::Constant, ".false. .true."),
    (
        Class::Builtin,
        "abs acos adjustl aimag all allocated any asin associated atan atan2 c_f_pointer c_loc
         ceiling char cmplx conjg cos cosh count cpu_time cshift dble dot_product epsilon exp floor
         huge iand index int ior ishft kind lbound len len_trim log log10 matmul max maxloc maxval
         merge min minloc minval mod modulo move_alloc nint norm2 null pack present product
         random_number reshape selected_int_kind selected_real_kind shape sign sin sinh size spread
         sqrt sum system_clock tan tanh tiny transfer transpose trim ubound",
    ),
];
