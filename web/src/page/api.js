// Asks the server for JSON.

const PATIENCE_MS = 4000;

/** What the page says while it gets no answer. */
export const UNREACHABLE = "The server cannot be reached. Reconnecting…";

/** The server has answered with an error, and the message is its own. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @returns {error is Refusal & {status: 404}} */
export const isNotFound = (error) => error instanceof Refusal && error.status === 404;

/** What to tell the reader about a request that failed. @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : UNREACHABLE);

/** @param {number} ms */
export const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * The answer at `/api/` and `path`. The caller declares its type, as `docs/reference/web.md` gives it.
 * @template T @param {string} path @returns {Promise<T>}
 */
export async function get(path) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), PATIENCE_MS);
  try {
    const response = await fetch(`/api/${path}`, { signal: request.signal });
    if (response.ok) return await response.json();
    /** @type {{error: string}} */
    const { error } = await response.json();
    throw new Refusal(response.status, error);
  } finally {
    clearTimeout(timer);
  }
}
