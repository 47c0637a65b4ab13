<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.breakeven</groupId>
    <artifactId>breakeven-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>breakeven-distribution</artifactId>
  <description>The archive that runs anywhere with a Java runtime.</description>

  <properties>
    <archive>${project.build.directory}/breakeven-${project.version}.tar.gz</archive>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.breakeven</groupId>
      <artifactId>breakeven-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.breakeven</groupId>
      <artifactId>breakeven-benchmarks</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The services are copied whole. They are named here so that they are built first. -->
    <dependency>
      <groupId>dev.breakeven</groupId>
      <artifactId>breakeven-stream-processor</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.breakeven</groupId>
      <artifactId>breakeven-sink-service</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.breakeven</groupId>
      <artifactId>breakeven-producer-runtime</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <arguments>
                <argument>-cp</argument>
                <classpath/>
                <argument>dev.breakeven.distribution.Assembly</argument>
                <argument>${project.basedir}/..</argument>
                <argument>${project.build.directory}/breakeven</argument>
                <argument>${archive}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The launcher's build needs only the folder. -->
    <profile>
      <id>no-archive</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <archive>none</archive>
      </properties>
    </profile>
  </profiles>
</project>
