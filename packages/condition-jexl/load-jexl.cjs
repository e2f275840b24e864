// A plain `require` is synchronous, waits until it is needed, and is the only such form that a bundler can follow.
exports.load = () => require("jexl");
