<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-neartie-recording">
    <comment>Neartie recording</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="io.github.neartie.Neartie"/>
    <glob pattern="*.neartie"/>
    <magic priority="70">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="NTIE"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
