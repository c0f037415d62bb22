import { type ComponentType, useEffect, useState } from "react";
import { useText } from "../hooks";

/** A component whose code is fetched when it is first shown. Suspense would hold that first showing back by 300 ms. */
export function onNeed<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  let loaded: { Component: ComponentType<Props> } | undefined;
  return function OnNeed(props) {
    const t = useText();
    const [state, setState] = useState<typeof loaded | "failed">(loaded);
    useEffect(() => {
      if (!loaded) load().then((Component) => setState((loaded = { Component })), () => setState("failed"));
    }, []);
    if (state !== "failed") return state && <state.Component {...props} />;
    // A browser remembers a module that failed, and after an upgrade the file has another name.
    return (
      <p className="remark" role="alert">
        {t("partFailed")}{" "}
        <button className="link" onClick={() => location.reload()}>
          {t("reload")}
        </button>
      </p>
    );
  };
}
