// The search reads a leading hyphen as "not", and two as an error, so `--until-decided` would find
// nothing. A flag's hyphens are dropped from each query on its way to the search's Worker.
{
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function ({ type, data }) {
    const isQuery = typeof data === "string";
    post.call(this, { type, data: isQuery ? data.replace(/(^|\s)--/g, "$1") : data });
  };
}
