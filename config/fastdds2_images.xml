<?xml version="1.0" encoding="UTF-8"?>
<!-- Shared memory large enough for whole images. Give it to the camera's process too.
     It adds no network transport, so ROS's own settings, such as ROS_LOCALHOST_ONLY, still decide what leaves the host. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images_shm</transport_id>
      <type>SHM</type>
      <maxMessageSize>16777216</maxMessageSize>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images_shm</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
  <!-- Added to fastdds_images.xml by scripts/generate, for Fast DDS 2.
       An untuned camera loses fragments of each large image, so ask for them again at once, and not after 5 ms. -->
  <data_reader profile_name="prompt" is_default_profile="true">
    <times><heartbeatResponseDelay><sec>0</sec><nanosec>0</nanosec></heartbeatResponseDelay></times>
  </data_reader>
</profiles>
