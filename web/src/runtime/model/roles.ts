import type { Permission, SessionRole } from "../../generated/protocol";

const ROLES: readonly SessionRole[] = ["viewer", "prompter", "approver", "owner"];
const TIGHTEST_FIRST: readonly Permission[] = ["read-only", "ask", "workspace-write"];

export function reaches(role: SessionRole, needed: SessionRole): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

export function loosens(from: Permission, to: Permission): boolean {
  return TIGHTEST_FIRST.indexOf(to) > TIGHTEST_FIRST.indexOf(from);
}
