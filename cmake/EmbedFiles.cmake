# Writes OUTPUT, which defines nttc::embeddedRuntime() to hold the FILES below ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" text)
  string(APPEND entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"compiler/library/Runtime.h\"

const std::map<std::string_view, std::string_view> &nttc::embeddedRuntime() {
  static const std::map<std::string_view, std::string_view> kFiles{
${entries}  };
  return kFiles;
}
")
