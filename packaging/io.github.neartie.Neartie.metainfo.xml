<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>io.github.neartie.Neartie</id>
  <name>Neartie</name>
  <summary>Find out why an LLM server does not repeat its answers</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Neartie replays identical requests alone, in batches, from the cache and across restarts. It compares token ids
      and logprob bits, shows where the answers part, names the cause, and exports a report that others can check.
    </p>
  </description>
  <launchable type="desktop-id">io.github.neartie.Neartie.desktop</launchable>
  <provides>
    <binary>neartie-gui</binary>
    <mediatype>application/x-neartie-recording</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
