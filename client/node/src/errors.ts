export type ErrorCode =
  | "invalid_argument"
  | "unavailable"
  | "busy"
  | "timeout"
  | "cancelled"
  | "lost"
  | "closed"
  | "limit_exceeded"
  | "storage"
  | "protocol"
  | "deadlock"
  | "no_majority"
  | "not_permitted"
  | "superseded"
  | "already_done"
  | "revoked";

/** Every failure that Baton reports. A call that you abort rejects with your signal's reason instead. */
export class BatonError extends Error {
  override readonly name = "BatonError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** @internal */
export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof BatonError && error.code === code;
}
