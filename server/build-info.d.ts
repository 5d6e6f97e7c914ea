/** Filled in by scripts/bundle.mjs. */
declare const XAL_BUILD: string;
/** Changes only with the code and the price list that the usage cache is made with. */
declare const XAL_USAGE_BUILD: string;
declare const XAL_VERSION: string;

/** Node's own `import()`, for a module outside the server's bundle. It comes from server/bytecode.ts. */
declare function importOutside<Module>(url: string): Promise<Module>;
