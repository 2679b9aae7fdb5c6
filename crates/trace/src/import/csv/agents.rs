//! `agent_info.csv`, and the ways in which the other files name an agent.

use std::path::Path;

use super::sheet::{Line, Sheet};
use crate::Result;
use crate::import::malformed;
use crate::model::Agent;

/// None if there is no such file.
pub(super) fn read(path: &Path) -> Result<Vec<Agent>> {
    let mut agents = Vec::new();
    if !path.exists() {
        return Ok(agents);
    }
    let sheet = Sheet::open(path)?;
    if !sheet.header.has("node_id") || !sheet.header.has("agent_type") {
        return Err(malformed(path, "it lacks the column node_id or agent_type"));
    }
    sheet.each(|line| {
        let property = |name: &String| Some((name.clone(), line.text(name).trim().parse().ok()?));
        agents.push(Agent {
            node: line.number("node_id")?,
            is_gpu: line.text("agent_type").trim().eq_ignore_ascii_case("GPU"),
            name: line.text("name").into(),
            vendor: line.text("vendor_name").into(),
            product: line.text("product_name").into(),
            model: line.text("model_name").into(),
            properties: sheet.header.columns.keys().filter_map(property).collect(),
            ..Agent::default()
        });
        Ok(())
    })?;
    agents.sort_by_key(|agent| agent.node);
    Ok(agents)
}

/// The node of `Agent 4`, `GPU 0`, `CPU 0` or, in early files, `4`.
pub(super) fn node(line: &Line<'_>, column: &str, agents: &[Agent]) -> Result<Option<u32>> {
    let text = line.text(column).trim().to_ascii_lowercase();
    if text.is_empty() {
        return Ok(None);
    }
    let (sort, number) = text.split_once(' ').unwrap_or(("", &text));
    let of_type = |is_gpu, index: u32| {
        let agent = agents.iter().filter(|agent| agent.is_gpu == is_gpu).nth(index as usize);
        agent.map(|agent| agent.node)
    };
    match (sort, number.parse::<u32>()) {
        ("", Ok(node)) => Ok(Some(node)),
        ("agent", Ok(index)) => {
            let logical = Some(&index.into());
            let agent = agents.iter().find(|it| it.properties.get("logical_node_id") == logical);
            Ok(Some(agent.map_or(index, |agent| agent.node)))
        }
        ("gpu" | "cpu", Ok(index)) => Ok(of_type(sort == "gpu", index)),
        _ => Err(line.wrong(column, "an agent, such as \"Agent 4\"")),
    }
}
