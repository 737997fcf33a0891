# A stage may include only the stages that it USES, and theirs. tests/test_layers.py checks that.
stowline_stage(base LINKS fmt::fmt Arrow::arrow_shared utf8proc::utf8proc ${XXHASH_LIBRARY}
  Threads::Threads)
stowline_stage(schema USES base)
stowline_stage(read USES schema LINKS simdjson::simdjson Iconv::Iconv Parquet::parquet_shared)
stowline_stage(config COLD USES read LINKS yaml-cpp::yaml-cpp)
stowline_stage(package USES config LINKS Parquet::parquet_shared nlohmann_json::nlohmann_json)
stowline_stage(normalize USES read package)
stowline_stage(plan COLD USES schema)
stowline_stage(sql COLD USES plan)
stowline_stage(engine USES schema LINKS AdbcDriverManager::adbc_driver_manager_shared)
stowline_stage(destination COLD USES sql)
stowline_stage(destination/duckdb COLD USES destination engine)
stowline_stage(ledger COLD USES destination LINKS nlohmann_json::nlohmann_json)
stowline_stage(google COLD USES base
  LINKS CURL::libcurl google-cloud-cpp::oauth2 nlohmann_json::nlohmann_json)
stowline_stage(destination/bigquery COLD USES ledger engine google)
stowline_stage(prepare USES package ledger engine)
stowline_stage(pipeline COLD USES normalize prepare destination/duckdb destination/bigquery)

add_compile_definitions(STOWLINE_DUCKDB_LIBRARY="${DUCKDB_LIBRARY}" STOWLINE_VERSION="${PROJECT_VERSION}")
if(STOWLINE_JOIN_STAGES)
  set_target_properties(stowline_stages PROPERTIES UNITY_BUILD_BATCH_SIZE 64)
endif()

# The installed library: every stage, behind the public headers.
get_property(stages GLOBAL PROPERTY STOWLINE_STAGES)
add_library(stowline SHARED)
foreach(stage IN LISTS stages)
  target_sources(stowline PRIVATE $<TARGET_OBJECTS:${stage}>)
endforeach()
stowline_settings(stowline)
target_link_libraries(stowline PRIVATE stowline_pipeline)
target_include_directories(stowline INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(stowline INTERFACE cxx_std_20)
set_target_properties(stowline PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
