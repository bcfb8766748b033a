<?xml version="1.0" encoding="UTF-8"?>
<!-- The image's build and the lab's mvn use these settings when MRLAB_MAVEN_MIRROR is set. -->
<settings>
  <mirrors>
    <mirror>
      <!-- It replaces every repository, including those that old POMs name. -->
      <id>mirror</id>
      <mirrorOf>*</mirrorOf>
      <url>${env.MRLAB_MAVEN_MIRROR}</url>
    </mirror>
  </mirrors>
</settings>
