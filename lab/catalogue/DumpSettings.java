import java.io.PrintWriter;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Writes, as JSON, what the Spark release on the class path knows of its settings. Arguments: a file
 * that lists the classes that define settings, and the output. Reflection serves every release.
 */
public final class DumpSettings {
    /** What a setting makes of these shows its type, its unit and its range. */
    private static final String[] PROBES = {
        "true", "-1", "0", "1", "1000", "0.5", "1.5", "1m", "1g", "1Gi", "1h", "probe"
    };

    private DumpSettings() {}

    public static void main(String[] arguments) throws Exception {
        for (String name : Files.readAllLines(Path.of(arguments[0]))) {
            try {
                Class.forName(name);
            } catch (LinkageError optionalDependency) {
                System.err.println("cannot load " + name + ": " + optionalDependency);
            }
        }
        Object sql = module("sql.internal.SQLConf");
        Object core = module("SparkConf");
        Map<String, Object> dump = new LinkedHashMap<>();
        List<Object> entries = new ArrayList<>();
        Object known = field(module("internal.config.ConfigEntry"), "knownConfigs");
        for (Object entry : ((Map<?, ?>) known).values()) {
            entries.add(describe(entry));
        }
        dump.put("entries", entries);
        dump.put("removed", notes(call(sql, "removedSQLConfigs"), "comment", "defaultValue"));
        dump.put("deprecated", notes(call(sql, "deprecatedSQLConfigs"), "comment"));
        dump.put("core_deprecated", notes(field(core, "deprecatedConfigs"), "deprecationMessage"));
        Map<Object, Object> renamed = new LinkedHashMap<>();
        for (Object pair : items(field(core, "configsWithAlternatives"))) {
            for (Object old : items(call(pair, "_2"))) {
                renamed.put(call(old, "key"), call(pair, "_1"));
            }
        }
        dump.put("renamed", renamed);
        try (PrintWriter output = new PrintWriter(arguments[1], "UTF-8")) {
            new ObjectMapper().writeValue(output, dump);
        }
        System.exit(0);
    }

    private static Map<String, Object> describe(Object entry) throws Exception {
        Map<String, Object> facts = new LinkedHashMap<>();
        for (String name : new String[] {"key", "version", "isPublic", "defaultValueString"}) {
            facts.put(name, call(entry, name));
        }
        facts.put("class", entry.getClass().getSimpleName());
        facts.put("alternatives", items(call(entry, "alternatives")));
        Map<String, Object> probes = new LinkedHashMap<>();
        for (String probe : PROBES) {
            probes.put(probe, convert(entry, probe));
        }
        probes.put("default", convert(entry, (String) facts.get("defaultValueString")));
        facts.put("probes", probes);
        return facts;
    }

    /** The class of the value and Spark's own spelling of it, or else the refusal. */
    private static Map<String, Object> convert(Object entry, String text) throws Exception {
        try {
            Object value = call(call(entry, "valueConverter"), "apply", text);
            Object spelled = call(call(entry, "stringConverter"), "apply", value);
            Object inner = value.getClass().getName().equals("scala.Some") ? call(value, "get") : value;
            return Map.of("type", inner.getClass().getSimpleName(), "spelled", String.valueOf(spelled));
        } catch (InvocationTargetException refusal) {
            return Map.of("refusal", String.valueOf(refusal.getCause().getMessage()));
        } catch (NullPointerException noValue) {
            return Map.of("refusal", "");
        }
    }

    private static Map<Object, Object> notes(Object byKey, String... fields) throws Exception {
        Map<Object, Object> notes = new LinkedHashMap<>();
        for (Object pair : items(byKey)) {
            List<Object> values = new ArrayList<>();
            for (String name : fields) {
                values.add(call(call(pair, "_2"), name));
            }
            notes.put(call(pair, "_1"), values);
        }
        return notes;
    }

    private static List<Object> items(Object scalaCollection) throws Exception {
        List<Object> items = new ArrayList<>();
        if (scalaCollection != null) {
            Object iterator = call(scalaCollection, "iterator");
            while ((Boolean) call(iterator, "hasNext")) {
                items.add(call(iterator, "next"));
            }
        }
        return items;
    }

    private static Object module(String name) throws Exception {
        return Class.forName("org.apache.spark." + name + "$").getField("MODULE$").get(null);
    }

    private static Object field(Object owner, String name) throws Exception {
        for (Field field : owner.getClass().getDeclaredFields()) {
            if (field.getName().endsWith(name)) {
                field.setAccessible(true);
                return field.get(owner);
            }
        }
        throw new NoSuchFieldException(name);
    }

    /** Null where this release has no such method. */
    private static Object call(Object owner, String name, Object... arguments) throws Exception {
        for (Method method : owner.getClass().getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length
                    && (arguments.length == 0 || method.getParameterTypes()[0] == Object.class)) {
                method.setAccessible(true);
                return method.invoke(owner, arguments);
            }
        }
        return null;
    }
}
