import { type ComponentType, type ReactNode, useEffect, useState } from "react";

type OnDemand<Props> = ComponentType<Props> & { preload(): void };

/** A component whose code is fetched when first wanted. `lazy` would keep its fallback up for at least 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  fallback: ReactNode = null,
): OnDemand<Props> {
  let loaded: { Component?: ComponentType<Props>; error?: unknown } = {};
  async function fetchCode(): Promise<typeof loaded> {
    try {
      loaded = { Component: await load() };
      return loaded;
    } catch (error) {
      return { error };
    }
  }
  function Placeholder(props: Props) {
    const [{ Component, error }, setOutcome] = useState(loaded);
    useEffect(() => {
      if (!Component) void fetchCode().then(setOutcome);
    }, [Component]);
    if (error) throw error;
    return Component ? <Component {...props} /> : fallback;
  }
  return Object.assign(Placeholder, { preload: () => void fetchCode() });
}
