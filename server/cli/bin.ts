#!/usr/bin/env node
import { join, resolve } from "node:path";
import { loadBundle } from "../bytecode";
import type { main } from "./index";
import { startServerAhead } from "./server-process";

const userHome = (): string => process.env.HOME || (require("node:os") as typeof import("node:os")).homedir();
const home = resolve(process.env.XAL_HOME?.replace(/^~(?=\/|$)/, userHome) || join(userHome(), ".xal"));

// Only a run is in a hurry.
const isRun = process.argv[2] === "run";
const startedAhead = isRun ? startServerAhead(home) : undefined;
const { exports: cli, saveBytecode } = loadBundle<{ main: typeof main }>("cli", home);
// Only a run that worked is sure to have a home.
void cli.main(home, startedAhead).then(() => isRun && !process.exitCode && saveBytecode());
