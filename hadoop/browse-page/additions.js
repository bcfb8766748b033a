// mrlab's additions to HDFS's Browse page. mend.sh puts them in front of Apache's script, and makes it call them.

function folderInAddress() {
  const folder = window.location.hash.slice(1);
  try {
    return decodeURIComponent(folder);
  } catch {
    // Someone typed a name such as "50%" into the address bar.
    return folder;
  }
}

function withoutParagraphTags(message) {
  return message.replace(/^<p>|<\/p>$/g, "");
}

// A preview that arrived after its dialog had closed would appear in the next file's dialog.
$.ajaxPrefilter((options, _, request) => {
  if (/[?&]op=OPEN\b/.test(options.url)) {
    options.async = true; // Hadoop 3's page would freeze until the preview arrives.
    $("#file-info").one("hide.bs.modal", () => {
      if (request.state() === "pending") {
        request.abort();
        $("#alert-panel").hide();
      }
    });
  }
});

// Uploads and previews go to a DataNode's port, and a script sends no cookies to another port.
// If the lab has a key, those requests carry it in their path.
$.ajaxPrefilter((options) => {
  const cookie = document.cookie.match(new RegExp(`(?:^|; )mrlab-key-${window.location.port}=([^;]+)`));
  if (cookie) {
    options.url = options.url.replace(/^(http:\/\/localhost:\d+)\/webhdfs\//, `$1/key/${cookie[1]}/webhdfs/`);
  }
});
