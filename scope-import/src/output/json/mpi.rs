//! The key `mpi` of `inspect --json`.

use serde_json::{Map, Value, json};

use crate::analysis::mpi::{MpiUse, VolumeKind, WaitKind};

pub(super) fn mpi(analysis: &MpiUse) -> Value {
    let (split, volumes) = (&analysis.split, analysis.volumes.as_ref());
    let bytes = |kind| volumes.map(|volumes| volumes.bytes(kind));
    let of_kind = |kind: WaitKind| {
        let ns = split.waits.iter().find(|it| it.0 == kind);
        Some((
            json!(kind).as_str()?.to_owned(),
            json!(ns.map_or(0, |it| it.1)),
        ))
    };
    json!({
        "share": analysis.share(),
        "efficiency": analysis.efficiency(),
        "ranks": analysis.ranks,
        "analysed_ranks": analysis.job.len(),
        "missing_ranks": analysis.missing_ranks,
        "time_ns": split.total_ns(),
        "wait_ns": split.wait_ns(),
        "wait_ns_by_kind": Map::from_iter(WaitKind::ALL.into_iter().filter_map(of_kind)),
        "transfer_ns": split.transfer_ns,
        "unexplained_ns": split.unexplained_ns,
        "waits": analysis.waits,
        "wait_share": analysis.wait_share,
        "root_causes": analysis.causes,
        "critical_path": analysis.critical_path,
        "point_to_point_bytes": bytes(VolumeKind::PointToPoint),
        "collective_bytes": bytes(VolumeKind::Collective),
        "one_sided_bytes": bytes(VolumeKind::OneSided),
        "file_bytes": bytes(VolumeKind::File),
        "volumes": volumes.map(|it| &it.rows),
        "message_sizes": volumes.map(|it| &it.sizes),
        "unmatched": analysis.unmatched,
        "arrived_early": analysis.arrived_early,
        "clock_uncertainty_ns": analysis.clock_uncertainty_ns,
    })
}
