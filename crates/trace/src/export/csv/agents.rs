//! `agent_info.csv`: a line for each CPU and GPU.

use std::path::PathBuf;

use super::file::CsvFile;
use crate::Result;
use crate::model::Agent;

/// The columns that come from [`Agent::properties`]. One that is not known reads 0.
pub(in crate::export) const PROPERTIES: &str = "
    Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base Simd_Id_Base Max_Waves_Per_Simd Lds_Size_In_Kb
    Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count Array_Count Num_Shader_Banks
    Simd_Arrays_Per_Engine Cu_Per_Simd_Array Simd_Per_Cu Max_Slots_Scratch_Cu Gfx_Target_Version
    Vendor_Id Device_Id Location_Id Domain Drm_Render_Minor Num_Sdma_Engines
    Num_Sdma_Xgmi_Engines Num_Sdma_Queues_Per_Engine Num_Cp_Queues Max_Engine_Clk_Ccompute
    Max_Engine_Clk_Fcompute Sdma_Fw_Version Fw_Version Capability Cu_Per_Engine Max_Waves_Per_Cu
    Family_Id Workgroup_Max_Size Grid_Max_Size Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X
    Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z Grid_Max_Dim_X Grid_Max_Dim_Y Grid_Max_Dim_Z";

pub(super) fn write(path: PathBuf, agents: &[Agent]) -> Result<PathBuf> {
    let columns = format!(
        "Node_Id Logical_Node_Id Agent_Type {PROPERTIES} Name Vendor_Name Product_Name Model_Name"
    );
    let mut file = CsvFile::create(path, &columns)?;
    for agent in agents {
        let property = |column: &str| *agent.properties.get(&column.to_lowercase()).unwrap_or(&0);
        file.numbers([agent.node, agent.node]).text(if agent.is_gpu { "GPU" } else { "CPU" });
        file.numbers(PROPERTIES.split_whitespace().map(property));
        file.text(&agent.name)
            .text(&agent.vendor)
            .text(&agent.product)
            .text(&agent.model)
            .end_line()?;
    }
    file.finish()
}
