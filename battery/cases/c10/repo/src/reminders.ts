import { Job } from "./job";

const SERVICE_INTERVAL_DAYS = 365;
const DAY_MS = 86_400_000;

/** Frames whose last visit was more than a service interval ago. */
export function dueForService(jobs: Job[], now: Date): string[] {
  const last = new Map<string, number>();
  for (const job of jobs) {
    if (job.finished_on === null) continue;
    const at = Date.parse(job.finished_on);
    last.set(job.frame_number, Math.max(at, last.get(job.frame_number) ?? 0));
  }
  const cutoff = now.getTime() - SERVICE_INTERVAL_DAYS * DAY_MS;
  return [...last].filter(([, at]) => at < cutoff).map(([frame]) => frame);
}
