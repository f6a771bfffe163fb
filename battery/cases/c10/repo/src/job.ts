export interface Job {
  id: number;
  frame_number: string;
  labour_minutes: number;
  service_band?: string | null;
  finished_on: string | null;
}

export function book(id: number, frame: string, minutes: number): Job {
  if (minutes <= 0) throw new RangeError("labour_minutes must be positive");
  return { id, frame_number: frame.toUpperCase(), labour_minutes: minutes, finished_on: null };
}

export function finish(job: Job, day: Date): Job {
  return { ...job, finished_on: day.toISOString().slice(0, 10) };
}
