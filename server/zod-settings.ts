import * as z from "zod";

// Zod would generate code for each object schema at its first use, which costs a start more than it ever saves here.
z.config({ jitless: true });
