// Names for the types that the page's modules share. scripts/page_types.py declares `Tasks`.

type Task = keyof Tasks;
type Args<T extends Task> = Tasks[T]["args"];
type Result<T extends Task> = Tasks[T]["result"];
type Listing = {
  [T in Task]: Result<T> extends { next: unknown; items: unknown } ? T : never;
}[Task];
type Item<T extends Task> = Result<T> extends { items: Array<infer Each> } ? Each : never;

type Role = "read" | "operate" | "admin";
type Action = Result<"job.why">["actions"][number];
type Warned = Pick<Result<"job.submit">, "warning_details">;
type Schedule = Item<"clockwork.list">;
type Run = Item<"clockwork.history">;
type Job = Item<"job.list">;
type Workflow = Result<"workflow.get">;
type Instance = Item<"workflow.tasks">;

/** What a view gives: elements, text, lists of them, or nothing. */
type View =
  import("./page/core/dom.js").Tag | string | number | boolean | null | undefined | View[];

/** A handler's event. It has what any of the page's handlers reads. */
type ElementEvent = KeyboardEvent & MouseEvent & { target: HTMLInputElement };

/** Attributes, `on...` handlers, and the hooks that run when an element is added or redrawn. */
interface Props {
  key?: string | number;
  style?: Record<string, string | number>;
  added?: (element: HTMLElement) => void;
  drawn?: (element: HTMLElement) => void;
  [handler: `on${string}`]: ((event: ElementEvent) => unknown) | undefined;
  [attribute: string]: unknown;
}

interface JSON {
  rawJSON?: (text: string) => unknown;
}
