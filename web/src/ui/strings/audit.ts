import type { AuditAction } from "../../generated/protocol";

/** The type fails to compile when the protocol gains an action. */
export const AUDIT_ACTIONS = {
  "audit:sign-in": { en: "Signed in", zh: "登录" },
  "audit:credential-created": { en: "Credential made", zh: "创建凭据" },
  "audit:credential-revoked": { en: "Credential revoked", zh: "撤销凭据" },
  "audit:share": { en: "Share changed", zh: "更改共享" },
  "audit:approval": { en: "Approval decided", zh: "处理批准" },
  "audit:export": { en: "Exported", zh: "导出" },
  "audit:session-deleted": { en: "Session deleted", zh: "删除会话" },
  "audit:member-added": { en: "Member added", zh: "添加成员" },
  "audit:member-removed": { en: "Member removed", zh: "移除成员" },
  "audit:role-changed": { en: "Role changed", zh: "更改角色" },
  "audit:budget-changed": { en: "Budget changed", zh: "更改预算" },
  "audit:hand-over": { en: "Sessions handed over", zh: "移交会话" },
  "audit:policy-changed": { en: "Limits changed", zh: "更改预算或保留期" },
  "audit:hosts-changed": { en: "Hosts changed", zh: "更改允许的主机" },
  "audit:provider-changed": { en: "Provider changed", zh: "更改提供方" },
  "audit:provider-removed": { en: "Provider removed", zh: "移除提供方" },
  "audit:default-model-changed": { en: "Default model changed", zh: "更改默认模型" },
} as const satisfies Record<`audit:${AuditAction}`, unknown>;
