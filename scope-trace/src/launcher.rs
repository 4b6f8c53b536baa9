//! What the job's launcher says about this process.

use std::env;

/// The variables of one launcher.
struct Launcher {
    rank: &'static str,
    size: Option<&'static str>,
    /// Together they tell one launch from the next.
    id: &'static [&'static str],
}

/// A process inherits the variables of every launcher around it, so those that run inside others
/// come first. The standalone Fortran module has the same order.
#[rustfmt::skip]
const LAUNCHERS: [Launcher; 9] = [
    Launcher { rank: "OMPI_COMM_WORLD_RANK", size: Some("OMPI_COMM_WORLD_SIZE"), id: &["PMIX_NAMESPACE"] },
    Launcher { rank: "PMIX_RANK", size: None, id: &["PMIX_NAMESPACE"] },
    Launcher { rank: "PMI_RANK", size: Some("PMI_SIZE"), id: &[] },
    Launcher { rank: "MV2_COMM_WORLD_RANK", size: Some("MV2_COMM_WORLD_SIZE"), id: &[] },
    Launcher { rank: "PMI_ID", size: None, id: &[] },
    Launcher { rank: "PALS_RANKID", size: None, id: &["PALS_APID"] },
    Launcher { rank: "ALPS_APP_PE", size: None, id: &[] },
    Launcher { rank: "FLUX_TASK_RANK", size: Some("FLUX_JOB_SIZE"), id: &["FLUX_JOB_ID"] },
    Launcher { rank: "SLURM_PROCID", size: Some("SLURM_STEP_NUM_TASKS"), id: &["SLURM_JOB_ID", "SLURM_STEP_ID"] },
];

impl Launcher {
    fn rank(&self) -> Option<u32> {
        number(self.rank)
    }

    fn size(&self) -> Option<u32> {
        number(self.size?)
    }

    fn id(&self) -> Option<String> {
        let parts: Vec<_> = self
            .id
            .iter()
            .map(|name| text(name))
            .collect::<Option<_>>()?;
        (!parts.is_empty()).then(|| parts.join("."))
    }
}

/// The processes that were started together, as one of them sees it.
#[derive(Debug)]
pub struct Launch {
    /// Which of them this one is.
    pub rank: u32,
    /// How many there are.
    pub size: Option<u32>,
    /// What the launcher calls this launch.
    pub id: Option<String>,
    /// The same on all of its ranks, and as far as the launcher tells, on no others.
    pub mark: String,
}

impl Launch {
    /// That of this process, if a launcher started it.
    pub fn current() -> Option<Self> {
        let (first, rank) = LAUNCHERS.iter().find_map(|it| Some((it, it.rank()?)))?;
        // `srun` and Flux set the variables of PMI too, and say more in their own.
        let agrees = |other: &&Launcher| {
            let sizes = first.size().zip(other.size());
            other.rank() == Some(rank) && sizes.is_none_or(|(one, other)| one == other)
        };
        let agreeing = || LAUNCHERS.iter().filter(agrees);
        let mark = (first.rank, first.size(), first.id(), text("PMI_SPAWNED"));
        Some(Self {
            rank,
            size: agreeing().find_map(Launcher::size),
            id: agreeing().find_map(Launcher::id),
            mark: format!("{mark:?}"),
        })
    }

    /// Whether it may well have other ranks. A lone variable was probably set by hand.
    pub fn is_team(&self) -> bool {
        self.size.map_or(self.id.is_some(), |size| size > 1)
    }
}

/// The rank that the job's launcher gave this process.
pub fn rank() -> Option<u32> {
    LAUNCHERS.iter().find_map(Launcher::rank)
}

/// Whether the job has other processes.
pub fn has_others() -> bool {
    LAUNCHERS.iter().any(|launcher| launcher.size() > Some(1))
}

/// The name that whoever started the job gave to all of its processes.
pub fn job() -> Option<String> {
    text("SCOPE_JOB")
}

/// Whether this process is itself a launcher, or one of the helpers between that and its ranks.
pub fn is_this_process() -> bool {
    const PROGRAMS: &str =
        "mpirun mpiexec orterun orted prterun prte prted hydra_pmi_proxy srun aprun jsrun";
    let program = env::current_exe().unwrap_or_default();
    let name = program.file_stem().unwrap_or_default();
    PROGRAMS.split(' ').any(|known| name == known)
}

fn text(variable: &str) -> Option<String> {
    let value = env::var_os(variable).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn number(variable: &str) -> Option<u32> {
    text(variable)?.trim().parse::<i32>().ok()?.try_into().ok()
}
