/** What plugins get for "valibot", so that it resolves in any project and is loaded before they are. */
export * from "valibot";
