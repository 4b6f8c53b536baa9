//! Time steps, and the values that the application attached to them.

use crate::wire::{wire_enum, wire_struct};

/// The frames of one rank. Region times per frame are derived from the calls, not stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frames {
    /// In order of time. They never overlap.
    pub list: Vec<Frame>,
    /// The scalar names and paths that `values` refer to.
    pub names: Vec<String>,
    /// In the order they were given, and so by frame.
    pub values: Vec<FrameValue>,
}
wire_struct!(Frames: list, names, values);

/// One time step on one rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The application's step number.
    pub step: i64,
    /// When it began.
    pub start: i64,
    /// When it ended.
    pub end: i64,
}
wire_struct!(Frame: step, start, end);

/// A number that the application attached to a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameValue {
    /// Index into [`Frames::list`].
    pub frame: u32,
    /// Index into [`Frames::names`].
    pub name: u32,
    /// What the number means.
    pub kind: ValueKind,
    /// The scalar, or a time in seconds.
    pub value: f64,
}
wire_struct!(FrameValue: frame, name, kind, value);

/// What a [`FrameValue`] does to its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// Sets a scalar.
    Scalar,
    /// Adds to a path's inclusive and exclusive time.
    AddTime,
    /// Overwrites a path's inclusive and exclusive time.
    AssignTime,
}
wire_enum!(ValueKind: Scalar = 0, AddTime = 1, AssignTime = 2);
