// An executor is an operation that Cursor's service can ask the SDK to perform on this machine. These are their field
// numbers in `agent.v1.ExecServerMessage`.

/** The executors that only call or list the governed tools. No other request is passed to the SDK. */
export const allowedExecutors = new Map([
  [10, "request_context"],
  [11, "mcp"],
  [17, "list_mcp_resources_exec"],
  [36, "mcp_state_exec"],
  [42, "mcp_allowlist_precheck"],
]);

/** Names for warnings. An executor that is in neither table is refused too. */
export const refusedExecutors = new Map([
  [2, "shell"],
  [3, "write"],
  [4, "delete"],
  [5, "grep"],
  [7, "read"],
  [8, "ls"],
  [9, "diagnostics"],
  [14, "shell_stream"],
  [16, "background_shell_spawn"],
  [18, "read_mcp_resource_exec"],
  [20, "fetch"],
  [21, "record_screen"],
  [22, "computer_use"],
  [23, "write_shell_stdin"],
  [27, "execute_hook"],
  [28, "subagent"],
  [29, "redacted_read"],
  [30, "force_background_shell"],
  [31, "force_background_subagent"],
  [37, "subagent_await"],
  [38, "smart_mode_classifier"],
  [40, "canvas_diagnostics"],
  [41, "shell_allowlist_precheck"],
  [43, "web_fetch_allowlist_precheck"],
  [44, "git_diff"],
  [52, "mini_swe_agent_bash"],
  [53, "conversation_search"],
  [54, "agent_store_conflict"],
  [60, "computer_use_end_turn"],
]);
