import { focusComposer } from "@/components/composer/focus";
import { typeInto } from "@/components/composer/keys";
import { Button } from "@/components/ui/button";
import { baseName } from "@/components/ui/format";
import { Kbd } from "@/components/ui/kbd";
import { Logo } from "@/components/ui/logo";

const HINTS = { "/": "Commands", $: "Skills", "@": "Files", "!": "Shell" };

/** Types a hint's sign where it takes effect: a command's at the start, a reference's as a word at the end. */
function start(sign: string): void {
  focusComposer();
  const box = document.activeElement;
  if (!(box instanceof HTMLTextAreaElement)) return;
  const { value } = box;
  if (sign === "/" || sign === "!") typeInto(box, sign, 0, /^[/!]/.test(value) ? 1 : 0);
  else typeInto(box, /\S$/.test(value) ? ` ${sign}` : sign, value.length, value.length);
}

export function Welcome({ cwd }: { cwd: string }) {
  return (
    <div className="flex min-h-0 flex-1 flex-col items-center justify-center overflow-hidden px-4 pb-[8dvh] text-center">
      <Logo className="size-9 shrink-0" />
      <h2 className="wrap-anywhere mt-5 font-semibold text-xl tracking-tight">
        <span className="text-muted">What shall we do in</span> {baseName(cwd)}
        <span className="text-muted">?</span>
      </h2>
      <p className="mt-1.5 max-w-full truncate font-mono text-faint text-xs">{cwd}</p>
      <div className="mt-6 flex flex-wrap justify-center gap-0.5 sm:gap-1.5">
        {Object.entries(HINTS).map(([sign, label]) => (
          <Button key={sign} variant="ghost" size="sm" onClick={() => start(sign)}>
            <Kbd>{sign}</Kbd>
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}
