//! Brings a thread's links into a window.

use scope_trace::ids::ThreadId;
use scope_trace::side::{Adopted, Link, LinkStep};

use crate::analysis::links::{ForkDepths, ForkKey};
use crate::error::Result;
use crate::input::Clip;
use crate::run::Rank;

/// Hands `sink` the links that the window needs, in shown times. An adoption that is under way
/// at an edge of the window is cut there, as a call is.
pub(super) fn in_window(
    rank: &Rank,
    clip: &Clip,
    thread: ThreadId,
    depths: &ForkDepths,
    mut sink: impl FnMut(&Link) -> Result<()>,
) -> Result<()> {
    let span = clip.axis.span().unwrap_or_default();
    let shown = |time: i64| clip.axis.at(time).max(span.start).min(span.end);
    let moved = |Link { time, mut step }: Link| {
        if let LinkStep::Adopt {
            thread,
            fork,
            age_ns,
            depth,
        } = &mut step
        {
            let forked_at = time.saturating_sub(*age_ns);
            let found = depths.get(&ForkKey::new(*thread, *fork, forked_at));
            *depth = found.map(|&depth| depth as u32).or(*depth);
            *age_ns = shown(time).saturating_sub(shown(forked_at));
        }
        let time = shown(time);
        Link { time, step }
    };

    // An adoption is written once some of the window has passed in it.
    let (mut adopted, mut written, mut latest) = (Adopted::default(), 0, i64::MIN);
    let end = Link {
        time: rank.true_end(thread),
        step: LinkStep::Release,
    };
    let links = rank
        .side::<Link>(thread)
        .map(|link| link.map(|it| (it, true)));
    for link in links.chain([Ok((end, false))]) {
        let (link, is_recorded) = link?;
        let since = std::mem::replace(&mut latest, link.time);
        if since < link.time && rank.in_window(thread, since..link.time).0 > 0 {
            let mut unwritten = adopted.links()[written..].iter();
            unwritten.try_for_each(|&link| sink(&moved(link)))?;
            written = adopted.links().len();
        }
        adopted.follow(link);
        let is_wanted = match link.step {
            LinkStep::Fork(_) => clip.has(thread, link.time),
            _ => written > adopted.links().len(),
        };
        written = written.min(adopted.links().len());
        if is_wanted && is_recorded {
            sink(&moved(link))?;
        }
    }
    Ok(())
}
