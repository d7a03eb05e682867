<?xml version="1.0" encoding="UTF-8"?>
<!-- Shiny spheres under a point light. The highlights are the preview's; the lightmap holds the diffuse light. -->
<scene name="spheres" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../schema/kiln.xsd">
  <bake texel-size="0.012"/>
  <camera position="0 1.25 3.1" look-at="0 0.36 0" fov="34" width="960" height="600"/>

  <material id="plaster" color="0.45 0.45 0.46"/>
  <material id="satin" color="#c8402f" specular="0.35" shininess="12"/>
  <material id="glaze" color="#2f6fb5" specular="0.9" shininess="60"/>
  <material id="lacquer" color="#e3b23c" specular="1" shininess="200"/>
  <material id="ivory" color="#ece6d8" specular="0.6" shininess="90"/>

  <room id="room" material="plaster" min="-2.4 0 -1.2" max="2.4 2.8 3.3"/>
  <sphere id="red" material="satin" center="-0.8 0.33 0.1" radius="0.33"/>
  <sphere id="blue" material="glaze" center="0.05 0.46 -0.3" radius="0.46"/>
  <sphere id="yellow" material="lacquer" center="0.82 0.27 0.25" radius="0.27"/>
  <sphere id="white" material="ivory" center="-0.05 0.14 0.7" radius="0.14"/>

  <point-light position="-1.1 1.9 1.3" intensity="400 380 350" radius="0.06"/>
</scene>
