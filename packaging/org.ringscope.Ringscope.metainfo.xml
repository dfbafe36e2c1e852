<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.ringscope.Ringscope</id>
  <name>Ringscope</name>
  <summary>Watch, measure and record a scientific camera live</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-or-later</project_license>
  <description>
    <p>
      Ringscope shows a camera or a recording live, processed on the graphics card or the processor,
      so that you can see whether cells respond or blood flows while the experiment still runs.
    </p>
    <ul>
      <li>Difference, dF/F, laser speckle contrast, histograms and traces of regions of interest</li>
      <li>Webcams, GigE Vision and USB3 Vision cameras, TIFF stacks, videos and network streams</li>
      <li>Lossless recordings that ImageJ opens, with every lost frame counted</li>
    </ul>
  </description>
  <launchable type="desktop-id">ringscope.desktop</launchable>
  <provides>
    <binary>ringscope</binary>
    <mediatype>image/tiff</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
