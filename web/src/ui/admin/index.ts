// One chunk, which is fetched when an admin or an operator first opens one of these.
export { AllowedHosts } from "./AllowedHosts";
export { AuditLog } from "./AuditLog";
export { Cluster } from "./Cluster";
export { DeleteTenant } from "./DeleteTenant";
export { Limits } from "./Limits";
export { Models } from "./Models";
export { People } from "./People";
