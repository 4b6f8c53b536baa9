//! Part of scope.
