import com.healthmarketscience.jackcess.*;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;

/** Writes survey.mdb, a personal geodatabase, with Jackcess 4. The tests keep it compressed with gzip. */
public class MakeGeodatabase {
    static final String CRS = "PROJCS[\"CGCS2000_3_Degree_GK_CM_114E\",GEOGCS[\"GCS_China_Geodetic_Coordinate_System_2000\","
        + "DATUM[\"D_China_2000\",SPHEROID[\"CGCS2000\",6378137.0,298.257222101]],PRIMEM[\"Greenwich\",0.0],"
        + "UNIT[\"Degree\",0.0174532925199433]],PROJECTION[\"Gauss_Kruger\"],PARAMETER[\"False_Easting\",500000.0],"
        + "PARAMETER[\"False_Northing\",0.0],PARAMETER[\"Central_Meridian\",114.0],PARAMETER[\"Scale_Factor\",1.0],"
        + "PARAMETER[\"Latitude_Of_Origin\",0.0],UNIT[\"Meter\",1.0]]";

    /** A shape buffer of rings, in metres from 500000, 3400000. With an arc, the second edge bulges into a half circle. */
    static byte[] polygon(boolean hasArc, double[]... rings) {
        ByteBuffer shape = ByteBuffer.allocate(1000).order(ByteOrder.LITTLE_ENDIAN);
        shape.putInt(hasArc ? 51 | 0x20000000 : 5).put(new byte[32]).putInt(rings.length).putInt(5 * rings.length);
        for (int i = 0; i < rings.length; i++) shape.putInt(5 * i);
        for (double[] ring : rings) {
            for (int i = 0; i < 10; i++) shape.putDouble(ring[i % 8] + (i % 2 == 0 ? 500000 : 3400000));
        }
        if (hasArc) shape.putInt(1).putInt(1).putInt(1).putDouble(500050).putDouble(3400150).putInt(0x80);
        return java.util.Arrays.copyOf(shape.array(), shape.position());
    }

    static Table table(Database db, String name, Object... columns) throws Exception {
        TableBuilder table = new TableBuilder(name);
        for (int i = 0; i < columns.length; i += 2) {
            table.addColumn(new ColumnBuilder((String) columns[i], (DataType) columns[i + 1]));
        }
        return table.toTable(db);
    }

    public static void main(String[] args) throws Exception {
        try (Database db = DatabaseBuilder.create(Database.FileFormat.V2000, new File("survey.mdb"))) {
            double[] square = {0, 0, 0, 100, 100, 100, 100, 0};
            double[] hole = {10, 10, 20, 10, 20, 20, 10, 20};
            Table parcels = table(db, "地类图斑", "OBJECTID", DataType.LONG, "Shape", DataType.OLE, "DLBM", DataType.TEXT,
                "面积", DataType.DOUBLE, "checked", DataType.BOOLEAN, "surveyed", DataType.SHORT_DATE_TIME);
            parcels.addRow(1, polygon(false, square, hole), "0101", 9900.125, true, LocalDateTime.of(2019, 12, 31, 8, 30));
            parcels.addRow(2, polygon(true, square), "0301", null, false, null);
            parcels.addRow(3, null, "", 0.0, false, null);
            table(db, "地类图斑_Shape_Index", "IndexedObjectId", DataType.LONG);
            table(db, "--version", "name", DataType.TEXT);
            table(db, "owners", "name", DataType.MEMO).addRow("张三, \"甲\"\n乙");
            table(db, "GDB_GeomColumns", "TableName", DataType.TEXT, "FieldName", DataType.TEXT, "SRID", DataType.LONG)
                .addRow("地类图斑", "SHAPE", 2);
            table(db, "GDB_SpatialRefs", "SRID", DataType.LONG, "SRTEXT", DataType.MEMO).addRow(2, CRS);
            Table items = table(db, "GDB_Items", "Definition", DataType.MEMO);
            items.addRow("<DEFeatureClassInfo><Name>地类图斑</Name><GPFieldInfoExs><GPFieldInfoEx><Name>DLBM</Name>"
                + "<AliasName>地类编码</AliasName><DomainName>DL</DomainName></GPFieldInfoEx></GPFieldInfoExs></DEFeatureClassInfo>");
            items.addRow("<GPCodedValueDomain2><DomainName>DL</DomainName><CodedValues><CodedValue><Name>水田</Name>"
                + "<Code>0101</Code></CodedValue></CodedValues></GPCodedValueDomain2>");
        }
    }
}
