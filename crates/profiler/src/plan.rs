//! From flags, an input file and variables to the runs that they ask for. Starts nothing.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rocspec_record::RANK_VARIABLES;
use rocspec_trace::export::{Destination, Format, StatisticsFiles};
use rocspec_trace::stats::{Summary, Unit};

use crate::flags::Values;
use crate::{Error, Flags, Options, options};

/// The runs that a command line of `rocspec trace` asks for, all of them checked.
#[derive(Debug)]
pub struct Plan {
    pub(crate) passes: Vec<Pass>,
    pub(crate) unknown_variables: Vec<String>,
    lists_counters: bool,
    /// Where logs go, if not under `TMPDIR`.
    pub(crate) temporary: Option<PathBuf>,
}

/// One run of the workload.
#[derive(Debug)]
pub(crate) struct Pass {
    pub options: Options,
    /// If there are any, the run collects these and traces nothing.
    pub counters: Vec<String>,
    /// Whether this process is a rank that was not chosen, and only runs the workload.
    pub is_bystander: bool,
    pub preload: Vec<OsString>,
    pub destination: Destination,
    pub formats: Vec<Format>,
    pub statistics: StatisticsFiles,
    pub summary_on_stdout: bool,
    pub level: Level,
    pub settings: Vec<String>,
}

/// How much is said on standard error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Error,
    Warning,
    Info,
    Settings,
}

type Variables = BTreeMap<OsString, OsString>;

impl Plan {
    /// The plan for these flags in an environment, or `None` if they ask only for the version.
    pub fn new(
        flags: &Flags,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Option<Self>, Error> {
        let typed = flags.values()?;
        if typed.is_on("version") {
            return Ok(None);
        }
        let variables = Variables::from_iter(variables);
        let (defaults, unknown_variables) = Values::of_variables(variables.clone())?;
        let lists_counters = typed.clone().or(&defaults).is_on("list-avail");
        let input = typed.path("input").map(Values::of_input).transpose()?;
        let has_input = input.is_some();
        let (jobs, stem) = input.unwrap_or_else(|| (vec![Values::default()], "pass_"));

        let mut runs = Vec::new();
        for job in jobs {
            let values = typed.and(job)?.or(&defaults);
            match values.words("pmc") {
                [] => runs.push((values.clone(), None)),
                sets => runs.extend(sets.iter().map(|set| (values.clone(), Some(set.clone())))),
            }
        }
        let mut passes = Vec::new();
        for (number, (values, counters)) in (1..).zip(&runs) {
            let mut folder = values.path("output-directory").unwrap_or(Path::new("")).to_owned();
            if runs.len() > 1 || has_input && counters.is_some() {
                folder.push(format!("{stem}{number}"));
            }
            let mut options = Options::of(values)?;
            if options.domains.is_empty() && counters.is_none() {
                options.domains =
                    options::domains(values, values.switch("runtime-trace").is_none());
                if options.domains.is_empty() {
                    return Err(values.wrong("runtime-trace", "nothing is left to trace"));
                }
            }
            if !options.domains.is_empty() {
                passes.push(Pass::new(values, options.clone(), &folder, &variables)?);
                folder.push("counters");
            }
            if let Some(counters) = counters {
                let counters = counters.to_string_lossy().split(' ').map(String::from).collect();
                passes.push(Pass { counters, ..Pass::new(values, options, &folder, &variables)? });
            }
        }
        let temporary = variables.get(OsStr::new("ROCPROF_TMPDIR")).filter(|it| !it.is_empty());
        let temporary = temporary.map(PathBuf::from);
        Ok(Some(Self { passes, unknown_variables, lists_counters, temporary }))
    }

    /// Whether the flags ask for the [`listing`](crate::counters::listing) of counters, in place of a run.
    pub fn lists_counters(&self) -> bool {
        self.lists_counters
    }
}

impl Pass {
    fn new(
        values: &Values,
        mut options: Options,
        folder: &Path,
        variables: &Variables,
    ) -> Result<Self, Error> {
        let number = |name: &str| variables.get(OsStr::new(name))?.to_str()?.parse::<u32>().ok();
        let held =
            |name: &str| number(name).ok_or(format!("the variable `{name}` holds no number"));
        options.filter.rank = values.read("mpi-world-rank-variable", held)?;
        let rank = options.filter.rank.or_else(|| RANK_VARIABLES.into_iter().find_map(number));
        let chosen = options.filter.ranks.as_ref().zip(rank);
        let is_bystander = chosen.is_some_and(|(ranks, rank)| !ranks.contains(rank.into()));

        let mut destination = Destination::new(Some(folder), values.path("output-file"))?;
        if let Some(size) = values.read("mpi-world-size-variable", held)? {
            destination.set_world_size(size);
        }
        let format = |name: &OsString| match name.to_str() {
            Some("csv") => Format::Csv,
            Some("json") => Format::Json,
            Some("pftrace") if values.is_on("group-by-queue") => Format::PerfettoByQueue,
            Some("pftrace") => Format::Perfetto,
            _ => Format::Rocpd,
        };
        let formats = match values.words("output-format") {
            [] => vec![Format::Csv, Format::Rocpd],
            names => names.iter().map(format).collect(),
        };

        let summary = Summary {
            per_domain: values.is_on("summary-per-domain"),
            groups: values.read_each("summary-groups", str::parse)?,
            overall: values.is_on("summary"),
            unit: values.choice("summary-units").and_then(Unit::named).unwrap_or_default(),
        };
        let target = values.path("summary-output-file").unwrap_or(Path::new("stderr"));
        let is = |stream| target.as_os_str().eq_ignore_ascii_case(stream);
        let summary_file =
            (!is("stdout") && !is("stderr")).then(|| Destination::new(None, Some(target)));
        Ok(Self {
            options,
            counters: Vec::new(),
            is_bystander,
            preload: values.words("preload").to_vec(),
            destination,
            formats,
            statistics: StatisticsFiles {
                csv: values.is_on("stats"),
                summary,
                summary_file: summary_file.transpose()?,
            },
            summary_on_stdout: is("stdout"),
            level: match values.choice("log-level") {
                Some("fatal" | "error") => Level::Error,
                Some("warning") => Level::Warning,
                Some("info") | None => Level::Info,
                Some(_) => Level::Settings,
            },
            settings: values.lines().collect(),
        })
    }
}
