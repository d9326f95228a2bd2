cmake_minimum_required(VERSION 3.20)
project(visual_trackers)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS action/*.action msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES action_msgs builtin_interfaces std_msgs)

# rosidl has already installed a Python package of this name, and ament refuses a second one,
# so the sources are copied in beside the generated interfaces.
ament_get_python_install_dir(python_install_dir)
install(DIRECTORY ${PROJECT_NAME} DESTINATION "${python_install_dir}" PATTERN "__pycache__" EXCLUDE)
install(DIRECTORY msg/ DESTINATION "${python_install_dir}/${PROJECT_NAME}/definitions")

# The executables run the interpreter of the build, which may be a venv's with numba in it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
function(install_executable name module destination)
  configure_file(resource/executable.in "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" @ONLY)
  file(CHMOD "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" DESTINATION "${destination}")
endfunction()

file(GLOB nodes CONFIGURE_DEPENDS ${PROJECT_NAME}/ros/*_node.py)
foreach(path ${nodes})
  get_filename_component(node "${path}" NAME_WE)
  install_executable(${node} ros.${node} lib/${PROJECT_NAME})
endforeach()
install_executable(compose cli.compose lib/${PROJECT_NAME})
install_executable(demo cli.demo lib/${PROJECT_NAME})
install_executable(visual-trackers cli.main bin)

install(FILES resource/tracker.rviz DESTINATION share/${PROJECT_NAME}/resource)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 1800 WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  function(add_linter name)
    ament_add_test(${name} COMMAND "${Python3_EXECUTABLE}" -m ${ARGN} TIMEOUT 300
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" GENERATE_RESULT_FOR_RETURN_CODE_ZERO)
    set_tests_properties(${name} PROPERTIES LABELS linter)
  endfunction()
  add_linter(ruff_check ruff check --no-cache .)
  add_linter(ruff_format ruff format --check --no-cache .)
  add_linter(mypy mypy --cache-dir "${CMAKE_CURRENT_BINARY_DIR}/mypy")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
