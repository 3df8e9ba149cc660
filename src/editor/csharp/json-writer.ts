/**
 * C# statements that declare `toolbayWrite(value, depth)`, which appends JSON to `toolbayJson`.
 *
 * Neither of Unity's serialisers will do: JsonUtility knows no anonymous objects, and Json.NET is out of the
 * bridge's reach. It is all lambdas in C# 6, so that the same text serves as a script and as a method body.
 */
export const JSON_WRITER = String.raw`
var toolbayJson = new System.Text.StringBuilder();
System.Action<string> toolbayQuote = text => {
  toolbayJson.Append('"');
  foreach (char unit in text) {
    if (unit < ' ' || unit == '"' || unit == '\\' || char.IsSurrogate(unit))
      toolbayJson.Append("\\u").Append(((int)unit).ToString("x4"));
    else toolbayJson.Append(unit);
  }
  toolbayJson.Append('"');
};
System.Action<object, int> toolbayWrite = null;
toolbayWrite = (value, depth) => {
  if (depth > 64) throw new System.InvalidOperationException("The returned value refers to itself, or is over 64 levels deep");
  var invariant = System.Globalization.CultureInfo.InvariantCulture;
  var unityObject = value as UnityEngine.Object;
  if (value is UnityEngine.Object)
    value = unityObject == null ? null : (object)new { name = unityObject.name, type = value.GetType().Name };
  if (value == null) { toolbayJson.Append("null"); return; }
  if (value is bool) { toolbayJson.Append((bool)value ? "true" : "false"); return; }
  if (value is float || value is double) {
    string digits = ((System.IFormattable)value).ToString("R", invariant);
    if (!char.IsDigit(digits[digits.Length - 1])) toolbayQuote(digits);
    else toolbayJson.Append(digits).Append(digits.IndexOf('.') < 0 && digits.IndexOf('E') < 0 ? ".0" : "");
    return;
  }
  if (value is System.DateTime || value is System.DateTimeOffset) {
    toolbayQuote(((System.IFormattable)value).ToString("o", invariant));
    return;
  }
  if (value is string || value is char || value is System.Enum || value is System.Guid || value is System.TimeSpan || value is System.Type) {
    toolbayQuote(value.ToString());
    return;
  }
  var type = value.GetType();
  if (type.IsPrimitive || value is decimal) { toolbayJson.Append(System.Convert.ToString(value, invariant)); return; }
  var dictionary = value as System.Collections.IDictionary;
  string separator = "";
  if (dictionary == null && value is System.Collections.IEnumerable) {
    toolbayJson.Append('[');
    foreach (object item in (System.Collections.IEnumerable)value) {
      toolbayJson.Append(separator);
      separator = ",";
      toolbayWrite(item, depth + 1);
    }
    toolbayJson.Append(']');
    return;
  }
  System.Action<string, object> writeMember = (key, member) => {
    toolbayJson.Append(separator);
    separator = ",";
    toolbayQuote(key);
    toolbayJson.Append(':');
    toolbayWrite(member, depth + 1);
  };
  toolbayJson.Append('{');
  if (dictionary != null) {
    foreach (System.Collections.DictionaryEntry entry in dictionary)
      writeMember(System.Convert.ToString(entry.Key, invariant), entry.Value);
  } else {
    foreach (var field in type.GetFields())
      if (!field.IsStatic) writeMember(field.Name, field.GetValue(value));
    // Unity's structs derive their properties from their fields, and without end: normalized.normalized.
    bool isComplete = separator != "" && type.IsValueType && type.FullName.StartsWith("Unity", System.StringComparison.Ordinal);
    foreach (var property in type.GetProperties()) {
      var getter = property.GetGetMethod();
      if (isComplete || getter == null || getter.IsStatic || getter.GetParameters().Length > 0) continue;
      if (!type.IsValueType || property.PropertyType != type) writeMember(property.Name, property.GetValue(value, null));
    }
  }
  toolbayJson.Append('}');
};`;
