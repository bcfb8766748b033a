<?xml version="1.0" encoding="UTF-8"?>
<settings>
  <mirrors>
    <mirror>
      <!-- Every repository, so that nothing is fetched from the ones that old POMs name. -->
      <id>mirror</id>
      <mirrorOf>*</mirrorOf>
      <url>${env.MAVEN_MIRROR}</url>
    </mirror>
  </mirrors>
</settings>
