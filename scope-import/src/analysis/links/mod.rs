//! Puts the calls of a worker under the call of another thread that it worked for.
//!
//! A worker's path depends on that of its parent, whose thread may be working for a third, or for
//! the first. So the threads of a rank are followed together, in order of time, before the pass
//! takes them one by one. That *sweep* builds one tree, with a *crew* wherever work changes hands:
//!
//! ```text
//! main     |solve     Fork                        |      [main] > solve > [crew] > rows
//! worker 1              Adopt |rows    | Release
//! worker 2              Adopt |rows      | Release
//! ```
//!
//! | File | Job |
//! |---|---|
//! | `sweep` | Finds the parent of each adoption |
//! | `strand` | Follows one thread, and gives each of its moments to a place in the tree |
//! | `places` | That tree |
//! | `stay` | The time of one call or adoption, and who worked for it |
//! | `marks` | Tells the pass where each thread's calls belong, without holding them in memory |
//! | `crews` | Who ran each path, and how long each of them was in it |

mod crews;
mod marks;
mod places;
mod stay;
mod strand;
mod sweep;

pub(crate) use crews::{Crew, CrewId, Work};
pub(crate) use sweep::{ForkDepths, ForkKey, Links};
