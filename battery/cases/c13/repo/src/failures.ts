export abstract class Failure extends Error {
  abstract readonly again: boolean;
}

export class PassingFailure extends Failure {
  readonly again = true;
}

export class PermanentFailure extends Failure {
  readonly again = false;
}

export class NoEncoder extends PassingFailure {}
export class ProbeFailed extends PermanentFailure {}
export class OverLength extends PermanentFailure {}
