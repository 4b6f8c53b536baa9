//! How each type of `routines.txt` is spelt in each language.

/// What the generators need to know of a type beyond its spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Passed by value in C.
    Value,
    /// Passed by address in C. Hooks get the value.
    Out,
    /// Hooks get the address, and read it according to the binding.
    Array,
    /// A choice buffer.
    Buffer,
    /// One status that hooks read, so it is replaced if the caller ignores it.
    Status,
    /// The same for `n` statuses.
    Statuses,
    /// Has a hidden length in Fortran.
    Text,
    /// A procedure with the abstract interface of this name.
    Callback(String),
    /// Absent in Fortran.
    OnlyC,
}

/// The type of a parameter, in either the ordinary or the large-count form of a routine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub shape: Shape,
    pub c: String,
    /// Without dimensions.
    pub f08: String,
    /// For a handle, the `X` of `MPI_X_f2c`.
    pub handle: Option<String>,
}

const HANDLES: [&str; 10] = [
    "Comm",
    "Datatype",
    "Errhandler",
    "File",
    "Group",
    "Info",
    "Message",
    "Op",
    "Request",
    "Win",
];
const INTEGER: &str = "integer";
const ADDRESS: &str = "integer(MPI_ADDRESS_KIND)";
const COUNT: &str = "integer(MPI_COUNT_KIND)";
const OFFSET: &str = "integer(MPI_OFFSET_KIND)";
const STATUS: &str = "type(MPI_Status)";

impl Type {
    pub fn named(name: &str, large: bool) -> Option<Self> {
        use Shape::{Array, Buffer, OnlyC, Out, Status, Statuses, Text, Value};
        let (shape, c, f08) = match name {
            "count" if large => (Value, "MPI_Count", COUNT),
            "count out" if large => (Out, "MPI_Count *", COUNT),
            "counts" if large => (Array, "const MPI_Count *", COUNT),
            "displacements" if large => (Array, "const MPI_Aint *", ADDRESS),
            "unit" if large => (Value, "MPI_Aint", ADDRESS),
            "int" | "count" | "unit" => (Value, "int", INTEGER),
            "int out" | "count out" => (Out, "int *", INTEGER),
            "ints" | "counts" | "displacements" => (Array, "const int *", INTEGER),
            "ints out" => (Array, "int *", INTEGER),
            "bool" => (Value, "int", "logical"),
            "bool out" => (Out, "int *", "logical"),
            "bools" => (Array, "const int *", "logical"),
            "bools out" => (Array, "int *", "logical"),
            "big count" => (Value, "MPI_Count", COUNT),
            "address" => (Value, "MPI_Aint", ADDRESS),
            "addresses" => (Array, "const MPI_Aint *", ADDRESS),
            "offset" => (Value, "MPI_Offset", OFFSET),
            "offset out" => (Out, "MPI_Offset *", OFFSET),
            "attribute" => (Value, "void *", ADDRESS),
            "attribute out" => (Out, "void *", ADDRESS),
            "pointer out" => (Out, "void *", "type(c_ptr)"),
            "data" => (Buffer, "const void *", "type(*)"),
            "buffer" => (Buffer, "void *", "type(*)"),
            "string" => (Text, "const char *", "character(len=*)"),
            "string out" => (Text, "char *", "character(len=MPI_MAX_OBJECT_NAME)"),
            "status" => (Status, "MPI_Status *", STATUS),
            "statuses" => (Statuses, "MPI_Status *", STATUS),
            "unread status" => (Out, "MPI_Status *", STATUS),
            "Datatypes" => (Array, "const MPI_Datatype *", "type(MPI_Datatype)"),
            "Requests" => (Array, "MPI_Request *", "type(MPI_Request)"),
            "argc" => (OnlyC, "int *", ""),
            "argv" => (OnlyC, "char ***", ""),
            _ => return Self::callback(name).or_else(|| Self::handle(name)),
        };
        Some(Self {
            shape,
            c: c.to_owned(),
            f08: f08.to_owned(),
            handle: None,
        })
    }

    fn callback(name: &str) -> Option<Self> {
        name.ends_with("_function").then(|| Self {
            shape: Shape::Callback(format!("MPI_{name}")),
            c: format!("MPI_{name} *"),
            f08: format!("procedure(MPI_{name})"),
            handle: None,
        })
    }

    fn handle(name: &str) -> Option<Self> {
        let (name, shape, pointer) = match name.strip_suffix(" out") {
            Some(name) => (name, Shape::Out, " *"),
            None => (name, Shape::Value, ""),
        };
        HANDLES.contains(&name).then(|| Self {
            shape,
            c: format!("MPI_{name}{pointer}"),
            f08: format!("type(MPI_{name})"),
            handle: Some(name.replace("Datatype", "Type")),
        })
    }
}
